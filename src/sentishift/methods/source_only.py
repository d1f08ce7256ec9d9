"""The head trained on the pooled sources, with no adaptation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from torch import Tensor
from torch.nn.functional import cross_entropy

from sentishift.hardware import seeded
from sentishift.methods.batches import Batch
from sentishift.methods.contract import Labelled, Unlabelled
from sentishift.methods.loop import Learner, Player, train

if TYPE_CHECKING:
    from sentishift.classifier import Classifier
    from sentishift.config import MethodConfig
    from sentishift.curves import Curves


class SourceOnly(Learner):
    def players(self) -> list[Player]:
        return [Player(self._losses, {1: self.head.parameters()})]

    def _losses(self, batch: Batch) -> dict[str, Tensor]:
        return {"task": cross_entropy(self.head(batch.source), batch.labels)}


def fit(
    source: Labelled, target: Unlabelled, config: MethodConfig, seed: int
) -> tuple[Classifier, Curves]:
    with seeded(seed):
        return train(SourceOnly(source), source, target, config, seed)
