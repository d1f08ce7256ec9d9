"""Draws rows within a budget."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray


def rows_within_budget(
    domains: ArrayLike, budget: int, random: np.random.Generator
) -> NDArray[np.int64]:
    """Draws from the domains in turn, so that a large one cannot crowd out the others."""
    numbers = pd.factorize(np.asarray(domains, dtype=object))[0]
    order = random.permutation(len(numbers))
    turn = pd.Series(order).groupby(numbers[order]).cumcount().to_numpy()
    last_turn = np.searchsorted(np.cumsum(np.bincount(turn)), budget)
    order, turn = order[turn <= last_turn], turn[turn <= last_turn]
    return np.asarray(order[np.argsort(turn, kind="stable")[:budget]])
