"""How much each source should count for a target, and a linear head that counts them so."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import pairwise_distances_argmin

from sentishift.classifier import Array, Classifier
from sentishift.data.records import Latents
from sentishift.methods.batches import Scaling
from sentishift.methods.contract import Labelled

NEIGHBOURS_A_SOURCE, TARGET_ROWS_ASKED = 300, 500
# A source of this many rows, or more, has its full say.
ROWS_FOR_A_FULL_SAY = 1000
# Strong for dense latents, as what suits the sources best fits their topics too.
INVERSE_PENALTY = {"dense": 0.001, "sparse": 0.15}


def source_weights(source: Labelled, target: Latents, random: np.random.Generator) -> Array:
    """Half of the say is dealt evenly, and half by whose rows lie nearest to the target's."""
    sizes = np.bincount(source.domains)
    drawn = np.concatenate(
        [
            random.permutation(np.flatnonzero(source.domains == domain))[:NEIGHBOURS_A_SOURCE]
            for domain in range(len(sizes))
        ]
    )
    asked = target[random.permutation(target.shape[0])[:TARGET_ROWS_ASKED]]
    nearest = pairwise_distances_argmin(asked, source.latents[drawn], metric="cosine")
    votes = np.bincount(source.domains[drawn[nearest]], minlength=len(sizes)) / len(nearest)
    weights = (votes + 1 / len(sizes)) * np.minimum(sizes, ROWS_FOR_A_FULL_SAY)
    return np.asarray(weights / weights.sum())


def row_weights(rows: Labelled, by_source: Array) -> Array:
    """Of mean 1. Classes count equally, also within a source, or its topic would hint at one."""
    count = len(rows.classes)
    cells = rows.domains * count + rows.labels
    # A class's few rows in one source must not stand for all of it.
    fewest = np.bincount(rows.domains)[rows.domains] / (4 * count)
    weights = by_source[rows.domains] / np.maximum(np.bincount(cells)[cells], fewest)
    weights /= np.bincount(rows.labels, weights)[rows.labels]
    return np.asarray(weights / weights.mean())


def weighted_head(rows: Labelled, by_source: Array) -> Classifier:
    scaling = Scaling.of(rows.latents, standardise=True)
    kind = "sparse" if sparse.issparse(rows.latents) else "dense"
    model = LogisticRegression(C=INVERSE_PENALTY[kind])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(scaling.applied(rows.latents), rows.labels, row_weights(rows, by_source))
    weight, bias = model.coef_.T.astype(np.float64), model.intercept_.astype(np.float64)
    if len(rows.classes) == 2:
        weight, bias = np.hstack([-weight, weight]) / 2, np.hstack([-bias, bias]) / 2
    weight = weight / scaling.scale[:, None]
    return Classifier.linear(rows.classes, weight, bias - scaling.centre @ weight)
