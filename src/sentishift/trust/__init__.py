"""How far a model can be trusted on rows without labels: class shares, accuracy, a verdict."""
