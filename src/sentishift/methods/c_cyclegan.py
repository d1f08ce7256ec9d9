"""C-CycleGAN (Zhao et al. 2021) with the model-free curriculum, Eq. 11."""

from __future__ import annotations

from itertools import chain
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from sentishift.hardware import seeded
from sentishift.methods.batches import Batch
from sentishift.methods.contract import Labelled, Unlabelled
from sentishift.methods.loop import Learner, Player, train
from sentishift.methods.losses import (
    curriculum_weights,
    cycle_loss,
    discriminator_loss,
    generator_loss,
)
from sentishift.methods.networks import ResidualGenerator, mlp

if TYPE_CHECKING:
    from sentishift.classifier import Classifier
    from sentishift.config import MethodConfig
    from sentishift.curves import Curves

GAN_WEIGHT = 0.1
GAN_SPEED = 0.1


class Translation(nn.Module):
    """A generator into one domain, and the discriminator that judges it there."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.generator = ResidualGenerator(width)
        self.discriminator = nn.Sequential(mlp(width, 1), nn.Flatten(0))

    def discriminator_loss(self, origin: Tensor, real: Tensor) -> Tensor:
        with torch.no_grad():
            generated = self.generator(origin)
        logits = self.discriminator(generated)
        return discriminator_loss(self.discriminator(real), logits, curriculum_weights(logits))

    def generator_loss(self, generated: Tensor) -> Tensor:
        logits = self.discriminator(generated)
        return generator_loss(logits, curriculum_weights(logits))


class CCycleGAN(Learner):
    def __init__(self, source: Labelled) -> None:
        super().__init__(source)
        self.to_target = Translation(source.latents.shape[1])
        self.to_source = Translation(source.latents.shape[1])

    def players(self) -> list[Player]:
        both = (self.to_target, self.to_source)
        discriminators = chain.from_iterable(each.discriminator.parameters() for each in both)
        generators = chain.from_iterable(each.generator.parameters() for each in both)
        return [
            Player(self._discriminator_losses, {GAN_SPEED: discriminators}),
            Player(self._generator_losses, {GAN_SPEED: generators, 1: self.head.parameters()}),
        ]

    def _discriminator_losses(self, batch: Batch) -> dict[str, Tensor]:
        return {
            "discriminator_target": self.to_target.discriminator_loss(batch.source, batch.target),
            "discriminator_source": self.to_source.discriminator_loss(batch.target, batch.source),
        }

    def _generator_losses(self, batch: Batch) -> dict[str, Tensor]:
        as_target = self.to_target.generator(batch.source)
        as_source = self.to_source.generator(batch.target)
        return {
            "task": cross_entropy(self.head(as_target), batch.labels),
            "gan_to_target": GAN_WEIGHT * self.to_target.generator_loss(as_target),
            "gan_to_source": GAN_WEIGHT * self.to_source.generator_loss(as_source),
            "cycle": cycle_loss(batch.source, self.to_source.generator(as_target))
            + cycle_loss(batch.target, self.to_target.generator(as_source)),
        }


def fit(
    source: Labelled, target: Unlabelled, config: MethodConfig, seed: int
) -> tuple[Classifier, Curves]:
    with seeded(seed):
        return train(CCycleGAN(source), source, target, config, seed)
