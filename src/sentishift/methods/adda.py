"""ADDA (Tzeng et al. 2017): train on the source, then bend a copy of the features to the target."""

from copy import deepcopy

from torch import Tensor

from sentishift.curves import Curves
from sentishift.methods.batches import Batch
from sentishift.methods.contract import Problem
from sentishift.methods.loop import Learner, Player
from sentishift.methods.losses import discriminator_loss, generator_loss, uniform_weights
from sentishift.methods.networks import feature_discriminator
from sentishift.methods.source_only import SourceOnly

# No task loss holds the target's features in place, so they must move slowly.
TARGET_SPEED = 0.1


class ADDA(Learner):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        pretrained = SourceOnly.start(problem).fit()
        self._source_curves = pretrained.curves()
        self.head = pretrained.head
        self.source_features = deepcopy(self.head.features).requires_grad_(False)
        self.discriminator = feature_discriminator()

    def players(self) -> list[Player]:
        return [
            Player(self._discriminator_losses, {self.discriminator: 1}),
            Player(self.losses, {self.head.features: TARGET_SPEED}),
        ]

    def _discriminator_losses(self, batch: Batch) -> dict[str, Tensor]:
        real, mapped = self.discriminator(self.source_features(batch.source)), self._judged(batch)
        return {"discriminator": discriminator_loss(real[:, 0], mapped, uniform_weights(mapped))}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        mapped = self._judged(batch)
        return {"alignment": generator_loss(mapped, uniform_weights(mapped))}

    def _judged(self, batch: Batch) -> Tensor:
        logits: Tensor = self.discriminator(self.head.features(batch.target))[:, 0]
        return logits

    def curves(self) -> Curves:
        return self._source_curves | super().curves()
