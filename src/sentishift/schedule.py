"""The learning rate over a run."""


def learning_rate(first: float, step: int, steps: int, halve_every: int | None) -> float:
    """Falls linearly to zero, or is halved again and again, as in C-CycleGAN's paper."""
    return first * (0.5 ** (step // halve_every) if halve_every else 1 - step / steps)
