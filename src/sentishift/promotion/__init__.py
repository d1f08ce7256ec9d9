"""Which version of a model is its champion."""
