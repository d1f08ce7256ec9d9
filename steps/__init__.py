"""Thin ZenML steps: unpack, call the library, return.

A step works on one shard. Its artifacts are dicts, keyed by target or by group of sources.
"""
