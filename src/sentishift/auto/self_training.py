"""Linear heads that learn the target's own look of each class from pseudo-labels.

Both are linear in the pseudo-labels, so what a head would say of a row had it never seen that row
is known exactly. Only those leave-one-out logits are used to weigh and judge it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import solve

from sentishift.auto.situation import Rows
from sentishift.classifier import Array, Classifier
from sentishift.committee import Member
from sentishift.word_counts import Vocabulary

# As a multiple of the latents' mean variance.
SHRINKAGE = 5.0
# A rarer term would give a review away, and mostly repeat its own pseudo-label.
LEAST_TEXTS_A_TERM = 4
TERM_SMOOTHING = 10


@dataclass(frozen=True, eq=False)
class Pupil:
    weights_for: Callable[[Array], Array]
    inputs: Array | sparse.csr_array
    own_pull: Array
    """How much of its own pseudo-label comes back in a row's logits."""
    vocabulary: Vocabulary | None = None

    def taught(self, pseudo_labels: Array, classes: list[str]) -> tuple[Member, Array]:
        """The head, and its leave-one-out logits."""
        centred = pseudo_labels - pseudo_labels.mean(axis=0)
        weight = self.weights_for(centred)
        logits = self.inputs @ weight
        bias = -logits.mean(axis=0)
        member = Member(Classifier.linear(classes, weight, bias), vocabulary=self.vocabulary)
        return member, logits + bias - self.own_pull[:, None] * centred


def on_latents(latents: Array) -> Pupil:
    """Shrinkage LDA, as a ridge regression."""
    centred = latents - latents.mean(axis=0)
    scatter = centred.T @ centred
    ridge = SHRINKAGE * max(float(scatter.diagonal().mean()), 1e-9)
    smoother = solve(scatter + ridge * np.eye(len(scatter)), centred.T, assume_a="pos")
    own_pull = np.einsum("rd,dr->r", centred, smoother)
    return Pupil(lambda labels: smoother @ labels, latents, own_pull)


def on_words(target: Rows) -> Pupil:
    """Naive Bayes, to first order. Sparse latents are taken for words already."""
    if sparse.issparse(target.latents):
        vocabulary, rows = None, sparse.csr_array(target.latents)
    else:
        vocabulary, rows = Vocabulary.of(target.texts, LEAST_TEXTS_A_TERM)
    mass = abs(rows).sum(axis=0)
    scale = 1 / (mass + TERM_SMOOTHING * (mass.sum() / rows.nnz if rows.nnz else 1))
    own_pull = rows.multiply(rows) @ scale
    return Pupil(lambda labels: scale[:, None] * (rows.T @ labels), rows, own_pull, vocabulary)
