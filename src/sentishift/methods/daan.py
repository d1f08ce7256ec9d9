"""DAAN (Yu et al. 2019): DANN's discriminator beside one for each class, in a learned balance."""

import torch
from torch import Tensor, nn

from sentishift.methods.batches import Batch
from sentishift.methods.contract import Problem
from sentishift.methods.dirl import DANN, opposed
from sentishift.methods.losses import discriminator_loss, local_share
from sentishift.methods.networks import feature_discriminator

MEMORY = 0.99


class DAAN(DANN):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.by_class = nn.ModuleList(feature_discriminator() for _ in problem.source.classes)
        self.omega = 0.5

    def alignment(self, batch: Batch, source: Tensor, target: Tensor) -> Tensor:
        overall = super().alignment(batch, source, target)
        local = discriminator_loss(
            self._local_logits(batch, target),
            self._local_logits(batch, source),
            self.source_weights(batch)[:, None],
        ).mean()
        self.omega += (1 - MEMORY) * (local_share(overall.item(), local.item()) - self.omega)
        return (1 - self.omega) * overall + self.omega * local

    def _local_logits(self, batch: Batch, features: Tensor) -> Tensor:
        beliefs = self.head.output(features).softmax(dim=1).detach()
        features = opposed(features, batch)
        return torch.cat(
            [judge(beliefs[:, [n]] * features) for n, judge in enumerate(self.by_class)], dim=1
        )
