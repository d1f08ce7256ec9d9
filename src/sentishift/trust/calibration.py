"""A slope and offsets that turn logits into probabilities that mean what they say."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.special import softmax

from sentishift.classifier import Array

# Holds the slope finite where the classes part cleanly, and the offsets unique.
PULL = 0.1
LEAST_SLOPE = 1e-3


@dataclass(frozen=True, eq=False)
class Calibration:
    slope: float
    offsets: Array

    def __call__(self, logits: Array) -> Array:
        return self.slope * logits + self.offsets


def calibrate(
    logits: Array,
    wanted: Array,
    weights: Array | None = None,
    guide: Array | None = None,
    with_offsets: bool = True,
) -> Calibration:
    """Makes the probabilities equal `wanted` on average, and on average along `guide`.

    With labels for `wanted` and no `guide`, that is Platt's scaling. With a teacher's
    probabilities and logits, the result may know more than the teacher, but averages back to it.
    """
    weights = np.ones(len(logits)) if weights is None else weights / weights.mean()
    unit = float(logits.std()) or 1.0
    guide = logits / unit if guide is None else guide / (guide.std() or 1.0)

    def calibration(dials: Array) -> Calibration:
        return Calibration(float(dials[0]) / unit, dials[1:] * with_offsets)

    def imbalance(dials: Array) -> Array:
        excess = weights[:, None] * (softmax(calibration(dials)(logits), axis=1) - wanted)
        moments = np.append((excess * guide).sum(), excess.sum(axis=0) * with_offsets)
        return np.asarray(moments + PULL * dials)

    start = np.append(1.0, np.zeros(logits.shape[1]))
    lowest = np.append(LEAST_SLOPE, np.full(logits.shape[1], -np.inf))
    return calibration(least_squares(imbalance, start, bounds=(lowest, np.inf)).x)
