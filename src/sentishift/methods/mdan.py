"""MDAN (Zhao et al. 2018), soft version: a discriminator a source; the worst counts most."""

from torch import Tensor
from torch.nn.functional import cross_entropy

from sentishift.methods.batches import Batch
from sentishift.methods.contract import Problem
from sentishift.methods.dirl import opposed
from sentishift.methods.loop import Learner
from sentishift.methods.losses import discriminator_loss, group_weights, soft_maximum
from sentishift.methods.networks import feature_discriminator

SHARPNESS = 10
DOMAIN_WEIGHT = 0.1


class MDAN(Learner):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.discriminators = feature_discriminator(problem.source.domain_count)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        source, target = self.head.features(batch.source), self.head.features(batch.target)
        by_domain = group_weights(batch.domains, self.problem.source.domain_count)
        task = cross_entropy(self.head.output(source), batch.labels, reduction="none") @ by_domain
        on_target, on_source = (
            self.discriminators(opposed(features, batch)) for features in (target, source)
        )
        each = task + DOMAIN_WEIGHT * discriminator_loss(on_target, on_source, by_domain)
        return {"worst_source": soft_maximum(each[by_domain.any(dim=0)], SHARPNESS)}
