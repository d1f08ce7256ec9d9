"""The target as one head from the sources sees it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sentishift.auto.relevance import row_weights
from sentishift.auto.situation import Rows, Situation
from sentishift.classifier import Array, Classifier
from sentishift.trust.gauge import Gauge
from sentishift.trust.mixture import Mixture


@dataclass(frozen=True, eq=False)
class Reading:
    mixture: Mixture
    """Of all the target's rows."""
    sample: Rows
    """The rows that adaptation works on."""

    @classmethod
    def of(cls, head: Classifier, situation: Situation, by_source: Array, sample: Rows) -> Self:
        rows, is_foreign = situation.judging, bool(situation.languages.new_in_target)
        gauge = Gauge.of(head, rows.latents, rows.labels, row_weights(rows, by_source), is_foreign)
        return cls(Mixture(gauge, gauge.scores(situation.target.latents)), sample)

    @property
    def head(self) -> Classifier:
        return self.mixture.gauge.head

    @cached_property
    def scores(self) -> Array:
        return self.mixture.gauge.scores(self.sample.latents)

    @cached_property
    def logits(self) -> Array:
        """Without their mean, which says nothing of any one row."""
        logits = self.head.logits(self.sample.latents)
        return np.asarray(logits - logits.mean(axis=0))

    @cached_property
    def posterior(self) -> Array:
        return self.mixture.posterior(self.scores)
