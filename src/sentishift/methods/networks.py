"""The small networks that methods are built from."""

from itertools import pairwise

import numpy as np
from torch import Tensor, nn

from sentishift.classifier import Classifier
from sentishift.methods.batches import Scaling

HEAD_WIDTH = 50
MLP_WIDTH = 128
MLP_LAYERS = 4


class Head(nn.Module):
    """Sigmoid features, as CMD needs them bounded, under a linear classifier."""

    def __init__(self, width: int, classes: list[str]) -> None:
        super().__init__()
        self.classes = classes
        self.hidden = nn.Linear(width, HEAD_WIDTH)
        self.output = nn.Linear(HEAD_WIDTH, len(classes))

    def features(self, latents: Tensor) -> Tensor:
        features: Tensor = self.hidden(latents).sigmoid()
        return features

    def forward(self, latents: Tensor) -> Tensor:
        logits: Tensor = self.output(self.features(latents))
        return logits

    def to_classifier(self, scaling: Scaling) -> Classifier:
        """Folds the scaling into the first layer, so the classifier takes raw latents."""
        arrays = {name: tensor.cpu().double().numpy() for name, tensor in self.state_dict().items()}
        weight = np.ascontiguousarray((arrays["hidden.weight"] / scaling.scale).T)
        return Classifier(
            self.classes,
            hidden_weight=weight,
            hidden_bias=arrays["hidden.bias"] - scaling.centre @ weight,
            output_weight=np.ascontiguousarray(arrays["output.weight"].T),
            output_bias=arrays["output.bias"],
            class_weights=[1.0] * len(self.classes),
        )


def mlp(inputs: int, outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for fan_in, fan_out in pairwise([inputs, *[MLP_WIDTH] * (MLP_LAYERS - 1), outputs]):
        layers += [nn.Linear(fan_in, fan_out), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers[:-1])


class ResidualGenerator(nn.Module):
    """z + MLP(z), which starts as the identity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = mlp(width, width)
        for parameter in self.change[-1].parameters():
            nn.init.zeros_(parameter)

    def forward(self, latents: Tensor) -> Tensor:
        moved: Tensor = latents + self.change(latents)
        return moved
