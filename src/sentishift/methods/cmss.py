"""CMSS (Yang et al. 2020): DANN, whose source rows a curriculum manager weighs to fool it."""

from torch import Tensor

from sentishift.methods.batches import Batch
from sentishift.methods.contract import Problem
from sentishift.methods.dirl import DANN
from sentishift.methods.losses import model_based_weights
from sentishift.methods.networks import FEATURES, mlp


class CMSS(DANN):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.manager = mlp(problem.width, FEATURES, 1)

    def source_weights(self, batch: Batch) -> Tensor:
        return model_based_weights(self.manager(batch.source)[:, 0])
