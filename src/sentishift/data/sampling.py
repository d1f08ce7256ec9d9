"""Draws rows within a budget."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sentishift.data.overlap import short_hashes
from sentishift.data.records import Sources


def rows_within_budget(
    domains: ArrayLike, budget: int, random: np.random.Generator
) -> NDArray[np.int64]:
    return _in_turn(domains, budget, random.permutation(np.size(domains)))


def stable_sample(sources: Sources, budget: int | None) -> NDArray[np.bool_]:
    """By a hash of each text, so that new rows displace only as many others. No class is lost."""
    count = len(sources.texts)
    if not budget or count <= budget:
        return np.ones(count, dtype=bool)
    order = np.argsort(short_hashes(map(str.encode, sources.texts)), kind="stable")
    one_of_each_class = order[np.unique(sources.labels[order], return_index=True)[1]]
    return np.isin(
        np.arange(count), [*_in_turn(sources.domains, budget, order), *one_of_each_class]
    )


def _in_turn(domains: ArrayLike, budget: int, order: NDArray[np.int64]) -> NDArray[np.int64]:
    """Draws from the domains in turn, so that a large one cannot crowd out the others."""
    numbers = pd.factorize(np.asarray(domains, dtype=object))[0]
    turn = pd.Series(order).groupby(numbers[order]).cumcount().to_numpy()
    last_turn = np.searchsorted(np.cumsum(np.bincount(turn)), budget)
    order, turn = order[turn <= last_turn], turn[turn <= last_turn]
    return np.asarray(order[np.argsort(turn, kind="stable")[:budget]])
