"""Scores candidate heads without any label of the target."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from sentishift.auto.reading import Reading
from sentishift.auto.relevance import row_weights
from sentishift.auto.self_training import Pupil
from sentishift.classifier import Array, Classifier
from sentishift.methods.contract import Labelled
from sentishift.trust.calibration import calibrate
from sentishift.trust.estimate import Z_90


@dataclass(frozen=True, eq=False)
class Hearing:
    """One candidate's record. Hits are on the held-out source rows."""

    hits: Array
    reverse_hits: Array
    """Of a pupil that learnt only from the candidate's labels for the target."""
    agreement: float


@dataclass(frozen=True, eq=False)
class Jury:
    held_out: Labelled
    by_source: Array
    reading: Reading
    pupil: Pupil

    @cached_property
    def importance(self) -> Array:
        """Weights by source and by class, under which the held-out rows stand for the target."""
        shares = self.reading.posterior.mean(axis=0)
        weights = row_weights(self.held_out, self.by_source) * shares[self.held_out.labels]
        return np.asarray(weights / weights.sum())

    def hear(self, head: Classifier) -> Hearing:
        posterior, logits = self.reading.posterior, head.logits(self.reading.sample.latents)
        believed = softmax(calibrate(logits, posterior)(logits), axis=1)
        reverse, _ = self.pupil.taught(believed, head.classes)
        agreement = np.mean(believed.argmax(axis=1) == posterior.argmax(axis=1))
        return Hearing(self._hits(head), self._hits(reverse.head), float(agreement))

    def scores(self, hearing: Hearing) -> dict[str, float]:
        return {
            "source_accuracy": float(self.importance @ hearing.hits),
            "reverse_validation": float(self.importance @ hearing.reverse_hits),
            "agreement": hearing.agreement,
        }

    def ruling(self, hearing: Hearing, incumbent: Hearing) -> tuple[bool, str]:
        """Whether a candidate joins the incumbent, and why."""
        if self.is_clearly_above(hearing.hits, incumbent.hits):
            return True, "Better on held-out source rows."
        if self.is_clearly_above(incumbent.hits, hearing.hits):
            return False, "Worse on held-out source rows."
        if self.is_clearly_above(hearing.reverse_hits, incumbent.reverse_hits):
            return True, "Better in reverse validation."
        return False, "No evidence of a gain."

    def is_clearly_above(self, hits: Array, others: Array) -> bool:
        """By a paired test, one-sided at 5%."""
        mean = self.importance @ (hits - others)
        return bool(mean > Z_90 * np.linalg.norm(self.importance * (hits - others - mean)))

    def _hits(self, head: Classifier) -> Array:
        """Under the target's class shares, whichever the head itself assumes."""
        labels, logits = self.held_out.labels, head.logits(self.held_out.latents)
        calibration = calibrate(logits, np.eye(logits.shape[1])[labels], self.importance)
        return np.asarray(calibration(logits).argmax(axis=1) == labels, dtype=np.float64)
