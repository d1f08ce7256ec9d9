"""Scoring a large file in parts that outlast a failure."""
