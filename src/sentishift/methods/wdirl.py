"""WDIRL with CMD, both steps (CMD††): align the class-weighted source, then correct the prior."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from sentishift.hardware import seeded
from sentishift.methods import source_only
from sentishift.methods.batches import Batch
from sentishift.methods.contract import Labelled, Unlabelled
from sentishift.methods.loop import Learner, Player, train
from sentishift.methods.losses import central_moment_discrepancy, class_mixture_weights

if TYPE_CHECKING:
    from sentishift.classifier import Classifier
    from sentishift.config import MethodConfig
    from sentishift.curves import Curves

MOMENTS = 5
CMD_WEIGHT = 1.0
SHARES_SPEED = 2


class WDIRL(Learner):
    """Learns q = softmax(θ); w = q / P_S is then positive, with Σ w_i P_S(i) = 1."""

    def __init__(self, source: Labelled, initial_shares: NDArray[np.float64]) -> None:
        super().__init__(source)
        self.share_logits = nn.Parameter(torch.tensor(initial_shares, dtype=torch.float32).log())

    @property
    def target_shares(self) -> Tensor:
        return self.share_logits.softmax(dim=0)

    def players(self) -> list[Player]:
        return [
            Player(self._losses, {1: self.head.parameters(), SHARES_SPEED: [self.share_logits]})
        ]

    def _losses(self, batch: Batch) -> dict[str, Tensor]:
        source, target = self.head.features(batch.source), self.head.features(batch.target)
        weights = class_mixture_weights(batch.labels, self.target_shares)
        return {
            "task": cross_entropy(self.head.output(source), batch.labels),
            "cmd": CMD_WEIGHT * central_moment_discrepancy(source, target, weights, MOMENTS),
        }


def fit(
    source: Labelled, target: Unlabelled, config: MethodConfig, seed: int
) -> tuple[Classifier, Curves]:
    baseline, _ = source_only.fit(source, target, config, seed)
    predicted = baseline.predict_proba(target.latents).argmax(axis=1)
    # One row is added to each class, since a share that starts at zero could never grow.
    counts = np.bincount(predicted, minlength=len(source.classes)) + 1
    with seeded(seed):
        learner = WDIRL(source, counts / counts.sum())
    classifier, curves = train(learner, source, target, config, seed)
    class_weights = learner.target_shares.detach().cpu().numpy() / source.class_shares
    return classifier.reweighted(class_weights.tolist()), curves
