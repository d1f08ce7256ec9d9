"""Draws rows within a budget."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def rows_within_budget(
    domains: ArrayLike, budget: int, random: np.random.Generator
) -> NDArray[np.int64]:
    """Draws from the domains in turn, so that a large one cannot crowd out the others."""
    numbers = np.unique(domains, return_inverse=True)[1]
    order = random.permutation(len(numbers))
    shuffled = numbers[order]
    turn = np.empty(len(order), dtype=np.int64)
    for domain in range(shuffled.max() + 1):
        members = np.flatnonzero(shuffled == domain)
        turn[members] = np.arange(len(members))
    return order[np.argsort(turn, kind="stable")[:budget]]
