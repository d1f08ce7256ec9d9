"""`method: auto`, and what every method's result goes through to be calibrated and judged."""
