"""The head that every method leaves behind. It runs in NumPy, so scoring latents needs no torch."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from sentishift.checkpoint import Checkpoint

if TYPE_CHECKING:
    from sentishift.data.records import Latents

ARRAYS = ("hidden_weight", "hidden_bias", "output_weight", "output_bias")


@dataclass(frozen=True, eq=False)
class Classifier:
    """softmax(sigmoid(z W + b) V + c), times class weights and normalised again."""

    classes: list[str]
    hidden_weight: NDArray[np.float64]
    hidden_bias: NDArray[np.float64]
    output_weight: NDArray[np.float64]
    output_bias: NDArray[np.float64]
    class_weights: list[float]

    def predict_proba(self, latents: Latents) -> NDArray[np.float64]:
        features = expit(latents @ self.hidden_weight + self.hidden_bias)
        logits = features @ self.output_weight + self.output_bias + np.log(self.class_weights)
        return np.asarray(softmax(logits, axis=1))

    def reweighted(self, class_weights: list[float]) -> Self:
        """P_T(i | x) ∝ w_i P_S(i | x): the second step of WDIRL."""
        return replace(self, class_weights=class_weights)

    def to_checkpoint(self) -> Checkpoint:
        settings = {"classes": self.classes, "class_weights": self.class_weights}
        return Checkpoint(settings, {name: getattr(self, name) for name in ARRAYS})

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        fields: dict[str, Any] = checkpoint.settings | checkpoint.tensors
        return cls(**fields)
