"""The HTML page of a run, and the model card."""
