"""WDIRL: align the class-weighted source (†), then correct the prior with the same weights (††)."""

import numpy as np
import torch
from torch import Tensor, nn

from sentishift.classifier import Array, Classifier
from sentishift.errors import SentishiftError
from sentishift.methods.batches import Batch
from sentishift.methods.contract import Problem
from sentishift.methods.dirl import CMD, DANN, Aligned
from sentishift.methods.loop import Player
from sentishift.methods.losses import class_mixture_weights, group_weights
from sentishift.methods.networks import as_array
from sentishift.methods.source_only import SourceOnly


class Shares(nn.Module):
    """q = softmax(θ). Then w = q / P_S is positive, with Σ w_i P_S(i) = 1."""

    def __init__(self, start: Array) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.tensor(start, dtype=torch.float32).log())

    def forward(self) -> Tensor:
        return self.logits.softmax(dim=0)


class Weighted(Aligned):
    shares_speed: float

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.shares = Shares(_starting_shares(problem))

    def source_weights(self, batch: Batch) -> Tensor:
        return class_mixture_weights(batch.labels, self.shares())

    def players(self) -> list[Player]:
        speeds = dict.fromkeys(self.children(), 1.0)
        speeds[self.shares] = self.shares_speed if self.config.wdirl.learn_shares else 0
        return [Player(self.losses, speeds)]

    def classifier(self) -> Classifier:
        if not self.config.wdirl.correct_prior:
            return super().classifier()
        class_weights = as_array(self.shares()) / self.problem.source.class_shares
        return super().classifier().reweighted(class_weights.tolist())


class WeightedCMD(Weighted, CMD):
    shares_speed = 2

    def centres(self, batch: Batch, source: Tensor) -> Tensor | None:
        if self.config.wdirl.moments == "mixture":
            return None
        classes = group_weights(batch.labels, len(self.problem.source.classes))
        return (classes.T @ source)[batch.labels]


class WeightedDANN(Weighted, DANN):
    # Faster shares run off while the discriminator lags behind them.
    shares_speed = 0.2


def _starting_shares(problem: Problem) -> Array:
    classes, given = problem.source.classes, problem.config.wdirl.shares
    if given:
        if given.keys() != set(classes):
            raise SentishiftError(
                f"method.wdirl.shares names {', '.join(given)}. Give one for each class of the "
                f"sources: {', '.join(classes)}."
            )
        return np.array([given[name] for name in classes])
    baseline = SourceOnly.start(problem).fit().classifier()
    predicted = baseline.predict_proba(problem.target.latents).argmax(axis=1)
    # One row is added to each class, since a share that starts at zero could never grow.
    return np.bincount(predicted, minlength=len(classes)).astype(np.float64) + 1
