"""What each class scores on held-out source rows, which other rows' scores are read against."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import helmert

from sentishift.checkpoint import Checkpoint
from sentishift.classifier import Array, Classifier

if TYPE_CHECKING:
    from sentishift.data.records import Latents

ANCHORS = 120
SPREAD_FLOOR = 0.01
# Deviations of the prior. The first two are logarithms; offsets are in spreads of a class.
PARTING, SPREAD, OFFSET, OFFSET_ACROSS_LANGUAGES = 0.15, 0.15, 0.11, 0.24


@dataclass(frozen=True, eq=False)
class Gauge:
    """It has seen no target row, so it reads the training target and any later file alike."""

    head: Classifier
    whitening: Array
    """From logits to scores, which have one dimension fewer and spread 1 within a class."""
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
        logits, contrasts = head.logits(latents), helmert(count).T
        members = [np.flatnonzero(labels == label) for label in range(count)]
        means = np.array([np.average(logits[rows], 0, weights[rows]) for rows in members])
        within = np.atleast_2d(np.cov(((logits - means[labels]) @ contrasts).T, ddof=0))
        variances, axes = np.linalg.eigh(within)
        floor = max(SPREAD_FLOOR * logits.var(), 1e-12)
        whitening = contrasts @ axes / np.sqrt(np.maximum(variances, floor))
        each = max(ANCHORS // count, 20)
        typical = [
            rows[evenly(logits[rows, label], each, weights[rows])]
            for label, rows in enumerate(members)
        ]
        anchors = logits[np.array(typical)] @ whitening
        offset = OFFSET_ACROSS_LANGUAGES if across_languages else OFFSET
        fewest = min(map(len, members))
        # The anchors themselves come from few rows.
        doubt = np.square([PARTING, SPREAD, *[offset] * (count - 1)]) + 0.5 / fewest
        return cls(head, whitening, anchors, fewest, np.zeros(len(doubt)), np.diag(doubt))

    def scores(self, latents: Latents) -> Array:
        return self.head.logits(latents) @ self.whitening

    def to_checkpoint(self) -> Checkpoint:
        arrays = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        return Checkpoint({"rows": self.rows}, arrays).with_part("head", self.head.to_checkpoint())

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        arrays = {name: each for name, each in checkpoint.tensors.items() if "/" not in name}
        head = Classifier.from_checkpoint(checkpoint.part("head"))
        return cls(head=head, rows=checkpoint.settings["rows"], **arrays)


def evenly(values: Array, count: int, weights: Array | None = None) -> NDArray[np.int64]:
    """The positions of `count` quantiles, which stand for all values better than a random draw."""
    order = np.argsort(values, kind="stable")
    reached = np.cumsum(np.ones(len(values)) if weights is None else weights[order])
    return order[np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1])]
