"""C-CycleGAN (Zhao et al. 2021), Eq. 10 to 12. docs/papers.md lists where the defaults depart."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot
from torch.optim.swa_utils import AveragedModel

from sentishift.curves import Curves
from sentishift.methods.batches import Batch, dense
from sentishift.methods.contract import Problem
from sentishift.methods.loop import Learner, Player
from sentishift.methods.losses import cycle_loss
from sentishift.methods.networks import scale_gradient
from sentishift.methods.translation import Crossing, Side, Translation

ROWS_MEASURED = 1000


class CCycleGAN(Learner):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.settings = self.config.cyclegan
        shape = (problem.width, len(problem.source.classes), self.settings)
        self.to_target, self.to_source = Translation(*shape), Translation(*shape)
        self._crossings: list[Crossing] = []

    def players(self) -> list[Player]:
        discriminators: dict[nn.Module, float] = {}
        others: dict[nn.Module, float] = {self.head: 1}
        for each in (self.to_target, self.to_source):
            discriminators[each.discriminator] = self.settings.speed
            others[each.generator] = others[each.selector] = self.settings.speed
        return [Player(self._discriminator_losses, discriminators), Player(self.losses, others)]

    def steps(self) -> Iterator[Batch]:
        """Ends on the mean of the head's weights, since the GAN keeps them swaying."""
        averaged, start = AveragedModel(self.head, self.device), self.settings.average_from
        for batch in super().steps():
            if start is not None and batch.progress >= start:
                averaged.update_parameters(self.head)
            yield batch
        if averaged.n_averaged:
            self.head.load_state_dict(averaged.module.state_dict())

    def _discriminator_losses(self, batch: Batch) -> dict[str, Tensor]:
        """The generators do not change before their own move, so one pass serves both moves."""
        if self.settings.generator == "identity" or batch.progress < self.settings.warm_up:
            return {}
        source, target = self.sides(batch)
        self._crossings = [self.to_target(source, target), self.to_source(target, source)]
        return {
            "discriminator_target": self.to_target.discriminator_loss(self._crossings[0]),
            "discriminator_source": self.to_source.discriminator_loss(self._crossings[1]),
        }

    @torch.no_grad()
    def sides(self, batch: Batch) -> tuple[Side, Side]:
        """The target's classes are the head's own predictions."""
        predicted = self.head(batch.target).argmax(dim=1)
        count = len(self.problem.source.classes)
        source, target = (one_hot(each, count).float() for each in (batch.labels, predicted))
        return Side(batch.source, source), Side(batch.target, target)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        if not self._crossings:
            return {"task": cross_entropy(self.head(batch.source), batch.labels)}
        there, back = self._crossings
        settings = self.settings
        generated = scale_gradient(there.generated, settings.task_into_generator)
        task = cross_entropy(self.head(generated), batch.labels)
        if settings.raw_share:
            raw = cross_entropy(self.head(batch.source), batch.labels)
            task = task.lerp(raw, settings.raw_share)
        losses = {
            "task": task,
            **self.to_target.generator_losses(there, "to_target"),
            **self.to_source.generator_losses(back, "to_source"),
        }
        if settings.cycle_weight:
            cycle = cycle_loss(dense(batch.source), self.to_source.generator(there.generated))
            cycle += cycle_loss(dense(batch.target), self.to_target.generator(back.generated))
            width = self.problem.width if settings.cycle_per_dimension else 1
            losses["cycle"] = settings.cycle_weight / width * cycle
        return losses

    @torch.no_grad()
    def curves(self) -> Curves:
        """With `movement`: how far G takes source rows in the end, as a share of their length."""
        latents = self.problem.source.latents
        sample = latents[:: -(-latents.shape[0] // ROWS_MEASURED)]
        rows = dense(self.scaling(sample, self.device))
        moved = (self.to_target.generator(rows) - rows).norm(dim=1).sum() / rows.norm(dim=1).sum()
        return super().curves() | {"movement": [[self.config.steps, moved.nan_to_num().item()]]}
