"""Learns from the target labels that the user handed over."""

import numpy as np
from scipy.linalg import orth
from scipy.optimize import minimize
from scipy.special import log_softmax

from sentishift.auto.situation import Handed, Rows
from sentishift.classifier import Array, Classifier
from sentishift.committee import Committee

# Deviations of the prior, in logits: of the correction to a typical row, and to all rows alike.
ROW_CORRECTION, COMMON_CORRECTION = 0.8, 0.3


def correction(committee: Committee, handed: Handed, target: Rows) -> Classifier:
    """Logistic regression on top of the committee's logits.

    It models the label given the row, which picking rows by their text or score does not bias.
    """
    latents, everyone = target.latents, committee.logits(target.latents, target.texts)
    centre = np.asarray(latents.mean(axis=0, dtype=np.float64))
    # It keeps off the directions that the committee reads: doubtful rows would only flatten those.
    taken = orth(latents.T @ (everyone - everyone.mean(axis=0)), rcond=1e-6)
    squares = latents * latents
    left = squares.sum() / len(target) - centre @ centre - (latents @ taken).var(axis=0).sum()
    scale = ROW_CORRECTION / max(float(left), 1e-6) ** 0.5

    logits = committee.logits(handed.latents, handed.texts)
    wanted = np.eye(logits.shape[1])[handed.labels]
    shape = (len(centre) + 1, logits.shape[1])

    def free(directions: Array) -> Array:
        return np.asarray(scale * (directions - taken @ (taken.T @ directions)))

    def layer(flat: Array) -> tuple[Array, Array]:
        values = flat.reshape(shape)
        weight = free(values[1:])
        return weight, COMMON_CORRECTION * values[0] - centre @ weight

    def loss(flat: Array) -> tuple[float, Array]:
        weight, bias = layer(flat)
        logs = log_softmax(logits + handed.latents @ weight + bias, axis=1)
        excess = np.exp(logs) - wanted
        total = excess.sum(axis=0)
        slopes = free(handed.latents.T @ excess - np.outer(centre, total))
        gradient = np.vstack([COMMON_CORRECTION * total, slopes]).ravel()
        return flat @ flat / 2 - (wanted * logs).sum(), flat + gradient

    best = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B").x
    return Classifier.linear(committee.classes, *layer(best))
