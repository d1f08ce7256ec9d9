"""A model's accuracy on rows without labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from sentishift.classifier import Array
from sentishift.trust.estimate import Estimate
from sentishift.trust.mixture import Mixture

# Deviations that the mixture does not know of: as a share of the errors that it expects (labels
# may be noisier than the sources'), and of the gain that adaptation seems to bring.
UNSEEN_ERRORS, UNSEEN_GAIN = 0.14, 0.5
SLOPE_STEP = 0.01
LEAST_SLOPE_EFFECT = 1e-3


@dataclass(frozen=True, eq=False)
class Belief:
    """What is believed of each row, by heads that have not seen it, and what the model predicts."""

    logits: Array
    predicted: NDArray[np.int64]

    def accuracy(self, log_slope: float = 0.0) -> float:
        probabilities = softmax(np.exp(log_slope) * self.logits, axis=1)
        return float(probabilities[np.arange(len(self.logits)), self.predicted].mean())


def estimate_accuracy(belief: Belief, mixture: Mixture, scores: Array, rows: int) -> Estimate:
    """`scores` are the gauge's for the rows of `belief`, which stand for `rows` rows."""
    everyone = np.arange(len(scores))
    _, (variance,) = mixture.doubted(
        lambda dials: mixture.posterior(scores, dials)[everyone, belief.predicted].mean()[None]
    )
    value = belief.accuracy()
    gain = value - mixture.posterior(scores).max(axis=1).mean()
    variance += (UNSEEN_ERRORS * (1 - value)) ** 2 + (UNSEEN_GAIN * gain) ** 2
    return Estimate(value, float(np.sqrt(variance + value * (1 - value) / rows)))


def checked(
    estimate: Estimate, belief: Belief, logits: Array, labels: NDArray[np.int64]
) -> Estimate:
    """Updates an estimate by how sure of some labelled rows the model was, and how right.

    The labels correct the confidence at each level, and that is then averaged over all rows. So
    labels of doubtful rows alone do not drag the estimate down to the accuracy on such rows.
    """
    effect = max((belief.accuracy(SLOPE_STEP) - belief.accuracy()) / SLOPE_STEP, LEAST_SLOPE_EFFECT)
    precision = (effect / max(estimate.deviation, 1e-6)) ** 2

    def loss(log_slope: float) -> float:
        logs = log_softmax(np.exp(log_slope) * logits, axis=1)[np.arange(len(labels)), labels]
        return float(precision * log_slope**2 / 2 - logs.sum())

    best = float(minimize_scalar(loss, bounds=(-4, 2), method="bounded").x)
    sharpened = np.exp(best) * logits
    probabilities = softmax(sharpened, axis=1)
    centred = sharpened - (probabilities * sharpened).sum(axis=1, keepdims=True)
    information = precision + (probabilities * centred**2).sum()
    return Estimate(belief.accuracy(best), float(effect / np.sqrt(information)))
