"""Bends logits so that each class's are bell-shaped.

A tuned encoder piles its logits up at both ends. A shift between domains acts before that
squashing, so it is a plain shift only once the squashing is undone.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from sentishift.classifier import Array

MOST_KNOTS, ROWS_A_KNOT = 16, 25
HIGHEST_AUC = 0.9999
GRID = np.linspace(-6, 12, 901)


def knots_for(logits: Array, labels: NDArray[np.int64], weights: Array) -> Array:
    """For each class, quantiles of its logit, and those of two bells that overlap as much."""
    count = int(np.clip(len(labels) // ROWS_A_KNOT, 2, MOST_KNOTS))
    knots = []
    for label, values in enumerate(logits.T):
        own = labels == label
        gap = 2**0.5 * ndtri(np.clip(_auc(values, own, weights), 0.5, HIGHEST_AUC))
        share = np.average(own, weights=weights)
        bells = share * ndtr(GRID - gap) + (1 - share) * ndtr(GRID)
        wanted = np.interp((np.arange(count) + 0.5) / count, bells, GRID)
        knots.append([values[evenly(values, count, weights)], wanted])
    return np.array(knots)


def straightened(logits: Array, knots: Array) -> Array:
    columns = []
    for values, (found, wanted) in zip(logits.T, knots, strict=True):
        beyond = (values - values.clip(found[0], found[-1])) / (np.ptp(found) or 1.0)
        columns.append(np.interp(values, found, wanted) + np.ptp(wanted) * beyond)
    return np.column_stack(columns)


def evenly(values: Array, count: int, weights: Array | None = None) -> NDArray[np.int64]:
    """The positions of `count` quantiles, which stand for all values better than a random draw."""
    order = np.argsort(values, kind="stable")
    reached = np.cumsum(np.ones(len(values)) if weights is None else weights[order])
    return np.asarray(
        order[np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1])]
    )


def _auc(values: Array, own: NDArray[np.bool_], weights: Array) -> float:
    from sklearn.metrics import roc_auc_score  # Here, since only training needs it.

    return float(roc_auc_score(own, values, sample_weight=weights))
