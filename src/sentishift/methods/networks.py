"""The small networks that methods are built from."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from sentishift.classifier import LEAK, Array, Classifier, Layer
from sentishift.methods.batches import Rows, Scaling

FEATURES = 50
HEAD_MLP_WIDTH = 128


class SparseProduct(torch.autograd.Function):
    """Through SciPy, which takes a quarter of the time of torch's sparse kernels on a CPU."""

    @staticmethod
    def forward(context: Any, rows: sparse.csr_array, weight: Tensor) -> Tensor:
        context.rows = rows
        return torch.from_numpy(rows @ weight.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.rows.T @ gradients[0].numpy())


class Linear(nn.Module):
    """Takes sparse rows too, and so keeps its weight as inputs by outputs."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        usual = nn.Linear(inputs, outputs)
        self.weight, self.bias = nn.Parameter(usual.weight.detach().T.contiguous()), usual.bias

    def forward(self, rows: Rows) -> Tensor:
        if isinstance(rows, Tensor):
            return torch.addmm(self.bias, rows, self.weight)
        product: Tensor = SparseProduct.apply(rows, self.weight)
        return product + self.bias

    def to_layer(self, activation: str) -> Layer:
        return Layer(as_array(self.weight), as_array(self.bias), activation)


class Head(nn.Module):
    """Sigmoid features, as CMD needs them bounded, under a linear classifier."""

    def __init__(self, width: int, outputs: int, layers: int) -> None:
        super().__init__()
        self.features = mlp(width, *[HEAD_MLP_WIDTH] * (layers - 2), FEATURES).append(nn.Sigmoid())
        self.output = Linear(FEATURES, outputs)

    def forward(self, latents: Rows) -> Tensor:
        logits: Tensor = self.output(self.features(latents))
        return logits

    def to_classifier(self, scaling: Scaling, classes: list[str]) -> Classifier:
        """Folds the scaling into the first layer, so the classifier takes raw latents."""
        *inner, last = (each for each in self.features if isinstance(each, Linear))
        first, *rest = *(each.to_layer("leaky_relu") for each in inner), last.to_layer("sigmoid")
        weight = first.weight / scaling.scale[:, None]
        first = replace(first, weight=weight, bias=first.bias - scaling.centre @ weight)
        return Classifier(
            classes, [first, *rest], self.output.to_layer("none"), [1.0] * len(classes)
        )


def as_array(tensor: Tensor) -> Array:
    return np.ascontiguousarray(tensor.detach().cpu().numpy(), dtype=np.float64)


def mlp(*widths: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for fan_in, fan_out in pairwise(widths):
        layers += [Linear(fan_in, fan_out), nn.LeakyReLU(LEAK)]
    return nn.Sequential(*layers[:-1])


def feature_discriminator(outputs: int = 1) -> nn.Sequential:
    """WDIRL's: 50 ReLU units. Each output is the log-odds that a row is of the target."""
    return nn.Sequential(nn.Linear(FEATURES, FEATURES), nn.ReLU(), nn.Linear(FEATURES, outputs))


def scale_gradient(values: Tensor, factor: float) -> Tensor:
    """The same values, whose gradient is multiplied by `factor`: reversed, if that is negative."""
    same = values.view_as(values)
    if same.requires_grad:
        same.register_hook(lambda gradient: gradient * factor)
    return same
