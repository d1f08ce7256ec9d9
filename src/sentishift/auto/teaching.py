"""Learns from the target labels that the user handed over."""

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from sentishift.auto.situation import Handed
from sentishift.classifier import Array, Classifier
from sentishift.committee import Committee, Member
from sentishift.data.records import Latents

# Deviations of the prior, in logits: of the correction to a typical row, and to all rows alike.
ROW_CORRECTION, COMMON_CORRECTION = 1.0, 0.3
FOLDS = 5


def taught(committee: Committee, handed: Handed, target: Latents) -> tuple[Committee, Array]:
    """The corrected committee, and each handed row's logits from one that was not shown it."""
    logits = committee.logits(handed.latents, handed.texts)
    if sparse.issparse(target):
        centre, squares = np.zeros(target.shape[1]), (target**2).sum() / target.shape[0]
        inputs = handed.latents
    else:
        centre, squares = target.mean(axis=0), target.var(axis=0).sum()
        inputs = handed.latents - centre
    scale = ROW_CORRECTION / (np.sqrt(squares) or 1.0)
    inputs, wanted = scale * inputs.astype(np.float64), np.eye(logits.shape[1])[handed.labels]

    unseen, folds = logits.copy(), np.arange(len(handed)) % FOLDS
    for fold in range(min(FOLDS, len(handed))):
        out, kept = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        weight, bias = _correction(inputs[kept], logits[kept], wanted[kept])
        unseen[out] += inputs[out] @ weight + bias
    weight, bias = _correction(inputs, logits, wanted)
    head = Classifier.linear(committee.classes, scale * weight, bias - scale * centre @ weight)
    return Committee([*committee.members, Member(head)], committee.offsets), unseen


def _correction(inputs: Latents | Array, logits: Array, wanted: Array) -> tuple[Array, Array]:
    """Logistic regression on top of `logits`.

    It models the label given the row, which picking rows by their text or score does not bias.
    """
    shape = (inputs.shape[1] + 1, logits.shape[1])

    def loss(flat: Array) -> tuple[float, Array]:
        values = flat.reshape(shape)
        logs = log_softmax(logits + inputs @ values[1:] + COMMON_CORRECTION * values[0], axis=1)
        excess = np.exp(logs) - wanted
        slopes = np.vstack([COMMON_CORRECTION * excess.sum(axis=0), inputs.T @ excess])
        return flat @ flat / 2 - (wanted * logs).sum(), flat + slopes.ravel()

    best = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B").x.reshape(shape)
    return best[1:], COMMON_CORRECTION * best[0]
