"""Mixture of experts (Guo et al. 2018): one for each source, trusted by a learned distance."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot

from sentishift.classifier import Classifier, Gate
from sentishift.methods.batches import Batch
from sentishift.methods.contract import Problem
from sentishift.methods.loop import Learner
from sentishift.methods.losses import entropy, group_weights, maximum_mean_discrepancy, mixture_loss
from sentishift.methods.networks import FEATURES, Linear, as_array

METRIC_RANK = 20
MIXTURE_SHARE = 0.5
ENTROPY_WEIGHT = 0.01


class MixtureOfExperts(Learner):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.experts = problem.source.domain_count
        self.head.output = Linear(FEATURES, self.experts * len(problem.source.classes))
        self.metrics = nn.Parameter(
            torch.randn(self.experts, FEATURES, METRIC_RANK) / FEATURES**0.5
        )

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        source, target = self.head.features(batch.source), self.head.features(batch.target)
        logits = self.head.output(source).unflatten(1, (self.experts, -1))
        own = one_hot(batch.domains, self.experts).bool()
        losses = {
            "task": (1 - MIXTURE_SHARE) * cross_entropy(logits[own], batch.labels),
            "alignment": self.config.alignment_weight * maximum_mean_discrepancy(source, target),
        }
        present = own.any(dim=0)
        if present.sum() > 1:
            centres = group_weights(batch.domains, self.experts).T @ source
            nearness = -((source - centres[:, None]) @ self.metrics).norm(dim=2).T
            # Meta-training: each source is a target for the other sources' experts.
            others = nearness.masked_fill(own | ~present, -torch.inf)
            losses["mixture"] = MIXTURE_SHARE * mixture_loss(logits, others, batch.labels)
            losses["entropy"] = ENTROPY_WEIGHT * entropy(nearness[:, present])
        return losses

    def classifier(self) -> Classifier:
        experts, source = super().classifier(), self.problem.source
        features = experts.features(source.latents)
        centres = [features[source.domains == n].mean(axis=0) for n in range(self.experts)]
        return replace(experts, gate=Gate(np.stack(centres), as_array(self.metrics)))
