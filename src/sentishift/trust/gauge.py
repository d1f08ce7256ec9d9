"""What each class scores on held-out source rows, which other rows' scores are read against."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import helmert

from sentishift.checkpoint import Checkpoint
from sentishift.classifier import Array, Classifier
from sentishift.trust.straightening import evenly, knots_for, straightened

if TYPE_CHECKING:
    from sentishift.data.records import Latents

ANCHORS_A_DIMENSION, MOST_ANCHORS, FEWEST_A_CLASS = 60, 600, 10
SPREAD_FLOOR = 0.01
# Deviations of the prior. The first two are logarithms; offsets are in spreads of a class.
PARTING, SPREAD, OFFSET, OFFSET_ACROSS_LANGUAGES = 0.15, 0.15, 0.1, 0.24
# In another language than the sources', the classes are expected to lie closer together.
PARTING_ACROSS_LANGUAGES = -0.1


@dataclass(frozen=True, eq=False)
class Gauge:
    """It has seen no target row, so it reads the training target and any later file alike."""

    head: Classifier
    knots: Array
    whitening: Array
    """From straightened logits to scores, of one dimension fewer and spread 1 within a class."""
    anchors: Array
    """Typical scores, as classes by anchors by dimensions."""
    rows: int
    """How many rows of its rarest class stand behind the anchors."""
    prior_mean: Array
    prior_covariance: Array
    """Of how the classes may have parted, spread and moved in the file: see `Mixture`."""

    @classmethod
    def of(
        cls,
        head: Classifier,
        latents: Latents,
        labels: NDArray[np.int64],
        weights: Array,
        across_languages: bool,
    ) -> Self:
        count = len(head.classes)
        knots = knots_for(head.logits(latents), labels, weights)
        logits, contrasts = straightened(head.logits(latents), knots), helmert(count).T
        members = [np.flatnonzero(labels == label) for label in range(count)]
        means = np.array([np.average(logits[rows], 0, weights[rows]) for rows in members])
        within = np.atleast_2d(np.cov(((logits - means[labels]) @ contrasts).T, ddof=0))
        variances, axes = np.linalg.eigh(within)
        floor = max(SPREAD_FLOOR * logits.var(), 1e-12)
        whitening = contrasts @ axes / np.sqrt(np.maximum(variances, floor))
        each = min(ANCHORS_A_DIMENSION * (count - 1), max(MOST_ANCHORS // count, FEWEST_A_CLASS))
        typical = [
            rows[evenly(logits[rows, label], each, weights[rows])]
            for label, rows in enumerate(members)
        ]
        anchors = logits[np.array(typical)] @ whitening
        offset = OFFSET_ACROSS_LANGUAGES if across_languages else OFFSET
        fewest = min(map(len, members))
        # The anchors themselves come from few rows.
        doubt = np.square([PARTING, SPREAD, *[offset] * (count - 1)]) + 0.5 / fewest
        expected = np.append(PARTING_ACROSS_LANGUAGES * across_languages, np.zeros(count))
        return cls(head, knots, whitening, anchors, fewest, expected, np.diag(doubt))

    def scores(self, latents: Latents) -> Array:
        return straightened(self.head.logits(latents), self.knots) @ self.whitening

    def to_checkpoint(self) -> Checkpoint:
        arrays = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        return Checkpoint({"rows": self.rows}, arrays).with_part("head", self.head.to_checkpoint())

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        arrays = {name: each for name, each in checkpoint.tensors.items() if "/" not in name}
        head = Classifier.from_checkpoint(checkpoint.part("head"))
        return cls(head=head, rows=checkpoint.settings["rows"], **arrays)
