"""A model's accuracy on rows without labels."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from sentishift.classifier import Array
from sentishift.trust.calibration import Calibration
from sentishift.trust.estimate import Estimate
from sentishift.trust.mixture import Mixture

# A new domain has surprises that its scores do not show, such as noisier labels. So confidence is
# turned down by this share, and the errors expected are in doubt by as much.
SURPRISE = 0.1
LABELS_THAT_HALVE_SURPRISE = 50
# The deviation of the gain that adaptation seems to bring, as a share of it.
DOUBT_OF_GAIN = 0.5
CLEAR_MISFIT = 2


def humility(mixture: Mixture) -> Calibration:
    return Calibration(1 - SURPRISE * _unchecked(mixture), np.zeros(len(mixture.gauge.anchors)))


def estimate_accuracy(
    predicted: NDArray[np.int64], belief: Array, mixture: Mixture, scores: Array
) -> Estimate:
    """The mean probability of the predicted class, by logits of heads that never saw the row.

    The three arrays are of the same rows, which are a sample of the mixture's.
    """
    chosen = np.arange(len(predicted)), predicted
    value = float(softmax(humility(mixture)(belief), axis=1)[chosen].mean())
    _, (variance,) = mixture.doubted(
        lambda dials: mixture.posterior(scores, dials)[chosen].mean()[None]
    )
    gain = max(0, value - mixture.posterior(scores).max(axis=1).mean())
    variance += _unchecked(mixture) * (SURPRISE * (1 - value)) ** 2 + (DOUBT_OF_GAIN * gain) ** 2
    # Labels that the mixture cannot explain overrule it, the more so the clearer they are.
    misfit = mixture.misfit()
    if abs(misfit.value) > CLEAR_MISFIT * misfit.deviation:
        change = misfit.value - (CLEAR_MISFIT * misfit.deviation) ** 2 / misfit.value
        value = float(np.clip(value + change, 0, 1))
        variance += misfit.deviation**2 + (DOUBT_OF_GAIN * change) ** 2
    return Estimate(value, float(np.sqrt(variance + value * (1 - value) / len(mixture.scores))))


def _unchecked(mixture: Mixture) -> float:
    labels = len(mixture.known.labels) if mixture.known else 0
    return 1 / (1 + labels / LABELS_THAT_HALVE_SURPRISE)
