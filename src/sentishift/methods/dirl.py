"""Domain-invariant representation learning: the task's loss, plus one that aligns the features."""

import math
from abc import abstractmethod

from torch import Tensor
from torch.nn.functional import cross_entropy

from sentishift.methods.batches import Batch
from sentishift.methods.contract import Problem
from sentishift.methods.loop import Learner
from sentishift.methods.losses import (
    central_moment_discrepancy,
    discriminator_loss,
    uniform_weights,
)
from sentishift.methods.networks import feature_discriminator, scale_gradient

MOMENTS = 5
RAMP_STEEPNESS = 10


def opposed(features: Tensor, batch: Batch) -> Tensor:
    """Gradient reversal, which sets in gradually (Ganin et al. 2016)."""
    ramp = math.tanh(RAMP_STEEPNESS * batch.progress / 2)
    return scale_gradient(features, -batch.problem.config.alignment_weight * ramp)


class Aligned(Learner):
    def losses(self, batch: Batch) -> dict[str, Tensor]:
        source, target = self.head.features(batch.source), self.head.features(batch.target)
        return {
            "task": cross_entropy(self.head.output(source), batch.labels),
            "alignment": self.alignment(batch, source, target),
        }

    @abstractmethod
    def alignment(self, batch: Batch, source: Tensor, target: Tensor) -> Tensor: ...

    def source_weights(self, batch: Batch) -> Tensor:
        return uniform_weights(batch.labels)


class CMD(Aligned):
    """Zellinger et al. (2017)."""

    def alignment(self, batch: Batch, source: Tensor, target: Tensor) -> Tensor:
        return self.config.alignment_weight * central_moment_discrepancy(
            source, target, self.source_weights(batch), MOMENTS, self.centres(batch, source)
        )

    def centres(self, batch: Batch, source: Tensor) -> Tensor | None:
        return None


class DANN(Aligned):
    """Ganin et al. (2016)."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.discriminator = feature_discriminator()

    def alignment(self, batch: Batch, source: Tensor, target: Tensor) -> Tensor:
        on_target, on_source = (
            self.discriminator(opposed(features, batch))[:, 0] for features in (target, source)
        )
        weights = scale_gradient(self.source_weights(batch), -1)
        return discriminator_loss(on_target, on_source, weights)
