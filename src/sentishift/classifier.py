"""The head that every method leaves behind. It runs in NumPy, so scoring latents needs no torch."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from sentishift.checkpoint import Checkpoint

if TYPE_CHECKING:
    from sentishift.data.records import Latents

Array: TypeAlias = NDArray[np.float64]

LEAK = 0.2
ACTIVATIONS: dict[str, Any] = {
    "sigmoid": expit,
    "leaky_relu": lambda values: np.maximum(values, LEAK * values),
    "none": np.asarray,
}


@dataclass(frozen=True, eq=False)
class Layer:
    weight: Array
    bias: Array
    activation: str

    def __call__(self, inputs: Latents | Array) -> Array:
        return np.asarray(ACTIVATIONS[self.activation](inputs @ self.weight + self.bias))


@dataclass(frozen=True, eq=False)
class Gate:
    """Trusts each expert by the Mahalanobis distance of a row from that expert's domain."""

    centres: Array
    metrics: Array

    def __call__(self, features: Array) -> Array:
        offsets = features - self.centres[:, None]
        return np.asarray(softmax(-np.linalg.norm(offsets @ self.metrics, axis=2).T, axis=1))


@dataclass(frozen=True, eq=False)
class Classifier:
    """Hidden layers under a softmax, times class weights and normalised again."""

    classes: list[str]
    hidden: list[Layer]
    output: Layer
    class_weights: list[float]
    gate: Gate | None = None
    """If there is one, `output` holds the logits of several experts, side by side."""

    @classmethod
    def linear(cls, classes: list[str], weight: Array, bias: Array) -> Self:
        return cls(classes, [], Layer(weight, bias, "none"), [1.0] * len(classes))

    def features(self, latents: Latents) -> Array:
        features: Any = latents
        for layer in self.hidden:
            features = layer(features)
        return cast(Array, features)

    def logits(self, latents: Latents) -> Array:
        """Each row's sum to zero."""
        features = self.features(latents)
        logits = self.output(features)
        if self.gate:
            experts = softmax(logits.reshape(len(features), -1, len(self.classes)), axis=2)
            logits = np.log(np.einsum("re,rec->rc", self.gate(features), experts))
        logits = logits + np.log(self.class_weights)
        return np.asarray(logits - logits.mean(axis=1, keepdims=True))

    def predict_proba(self, latents: Latents) -> Array:
        return np.asarray(softmax(self.logits(latents), axis=1))

    def reweighted(self, class_weights: list[float]) -> Self:
        """P_T(i | x) ∝ w_i P_S(i | x): the second step of WDIRL."""
        return replace(self, class_weights=class_weights)

    def to_checkpoint(self) -> Checkpoint:
        activations = [layer.activation for layer in self.hidden]
        tensors = (
            {f"gate_{name}": array for name, array in vars(self.gate).items()} if self.gate else {}
        )
        for name, layer in zip(_names(activations), [*self.hidden, self.output], strict=True):
            tensors |= {f"{name}_weight": layer.weight, f"{name}_bias": layer.bias}
        settings = {"classes": self.classes, "class_weights": self.class_weights}
        return Checkpoint(settings | {"activations": activations}, tensors)

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        settings, tensors = checkpoint.settings, checkpoint.tensors
        activations = settings.get("activations", ["sigmoid"])  # Format 1 had only that layer.
        *hidden, output = (
            Layer(tensors[f"{name}_weight"], tensors[f"{name}_bias"], activation)
            for name, activation in zip(_names(activations), [*activations, "none"], strict=True)
        )
        has_gate = "gate_centres" in tensors
        gate = Gate(tensors["gate_centres"], tensors["gate_metrics"]) if has_gate else None
        return cls(settings["classes"], hidden, output, settings["class_weights"], gate)


def _names(activations: list[str]) -> list[str]:
    return [*(f"hidden{number or ''}" for number in range(len(activations))), "output"]
