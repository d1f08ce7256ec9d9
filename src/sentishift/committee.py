"""What predicts in a model: a weighted sum of classifiers on the latents, and one on the words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy.special import softmax

from sentishift.checkpoint import Checkpoint
from sentishift.classifier import Array, Classifier
from sentishift.word_counts import Vocabulary

if TYPE_CHECKING:
    from sentishift.data.records import LatentRows, Latents
    from sentishift.student import Student
    from sentishift.trust.calibration import Calibration


@dataclass(frozen=True, eq=False)
class Member:
    head: Classifier
    weight: float = 1.0
    vocabulary: Vocabulary | None = None
    """If there is one, the head reads the words, not the latents."""

    def logits(self, latents: Latents, texts: Sequence[str]) -> Array:
        return self.weight * self.head.logits(
            self.vocabulary.rows(texts) if self.vocabulary else latents
        )

    def to_checkpoint(self) -> Checkpoint:
        tensors = {"vocabulary": self.vocabulary.columns} if self.vocabulary else {}
        own = Checkpoint({"weight": self.weight}, tensors)
        return own.with_part("head", self.head.to_checkpoint())

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        columns = checkpoint.tensors.get("vocabulary")
        vocabulary = None if columns is None else Vocabulary(columns)
        head = Classifier.from_checkpoint(checkpoint.part("head"))
        return cls(head, checkpoint.settings["weight"], vocabulary)


@dataclass(frozen=True, eq=False)
class Committee:
    members: list[Member]
    offsets: Array
    student: Student | None = None
    """If there is one, the members answer only where it is unsure."""

    @classmethod
    def of(cls, *members: Member) -> Self:
        return cls(list(members), np.zeros(len(members[0].head.classes)))

    @property
    def classes(self) -> list[str]:
        return self.members[0].head.classes

    def logits(self, latents: Latents, texts: Sequence[str]) -> Array:
        return sum((member.logits(latents, texts) for member in self.members), self.offsets)

    def predict_proba(self, latents: LatentRows, texts: list[str]) -> Array:
        logits, rows = np.zeros((len(texts), len(self.classes))), np.arange(len(texts))
        if self.student:
            logits = self.student.logits(texts)
            rows = np.flatnonzero(~self.student.is_sure(logits))
        if len(rows):
            logits[rows] = self.logits(latents[rows], [texts[row] for row in rows])
        return np.asarray(softmax(logits, axis=1))

    def calibrated(self, calibration: Calibration) -> Committee:
        members = [replace(each, weight=each.weight * calibration.slope) for each in self.members]
        return Committee(members, calibration(self.offsets))

    def to_checkpoint(self) -> Checkpoint:
        parts = {f"member{n}": member.to_checkpoint() for n, member in enumerate(self.members)}
        own = Checkpoint.join({"members": list(parts), "offsets": self.offsets.tolist()}, **parts)
        return own.with_part("student", self.student.checkpoint) if self.student else own

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        settings = checkpoint.settings
        if "members" not in settings:  # Formats 1 and 2 held one classifier.
            return cls.of(Member(Classifier.from_checkpoint(checkpoint)))
        members = [Member.from_checkpoint(checkpoint.part(name)) for name in settings["members"]]
        if "student" not in settings:
            return cls(members, np.array(settings["offsets"]))
        from sentishift.student import Student  # Here, since it loads torch.

        return cls(members, np.array(settings["offsets"]), Student(checkpoint.part("student")))
