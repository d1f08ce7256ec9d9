"""The training loop that all methods share. It keeps the last step: nothing selects a model."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Self

import torch
from torch import Tensor, nn

from sentishift.curves import CurveRecorder, Curves
from sentishift.errors import SentishiftError
from sentishift.hardware import best_device, seeded
from sentishift.methods import METHODS
from sentishift.methods.batches import Batch, Scaling, batches
from sentishift.methods.contract import Problem
from sentishift.methods.networks import Head
from sentishift.progress import progress
from sentishift.schedule import learning_rate

if TYPE_CHECKING:
    from sentishift.classifier import Classifier
    from sentishift.config.methods import MethodConfig

ADAM_BETAS = (0.5, 0.999)
RMSPROP_MEMORY = 0.9


@dataclass(frozen=True)
class Player:
    """Modules that descend the sum of some losses, if any. Players move in turn on each batch."""

    losses: Callable[[Batch], dict[str, Tensor]]
    speeds: dict[nn.Module, float]
    """Each module's multiple of the learning rate."""


class Learner(nn.Module, ABC):
    """A method. By default, all of it is one player, and adversaries reverse their gradient."""

    def __init__(self, problem: Problem) -> None:
        super().__init__()
        self.problem, self.config = problem, problem.config
        self.device = best_device()
        self.scaling = Scaling.of(problem.source.latents, self.config.standardise)
        self.head = Head(problem.width, len(problem.source.classes), self.config.head_layers)
        self._recorder = CurveRecorder()

    @classmethod
    def start(cls, problem: Problem) -> Self:
        with seeded(problem.seed):
            return cls(problem)

    @abstractmethod
    def losses(self, batch: Batch) -> dict[str, Tensor]: ...

    def players(self) -> list[Player]:
        return [Player(self.losses, {self: 1})]

    def steps(self) -> Iterator[Batch]:
        """Trains, pausing after each step."""
        config, players = self.config, self.to(self.device).players()
        optimisers = [_optimiser(player, config) for player in players]
        stream = batches(self.problem, self.scaling, self.device)
        for step in progress(range(config.steps), f"Training {type(self).__name__}"):
            batch = next(stream)
            rate = learning_rate(config.learning_rate, step, config.steps, config.halve_every)
            for player, optimiser in zip(players, optimisers, strict=True):
                self._recorder.add(_move(player, optimiser, batch, rate))
            yield batch

    def fit(self) -> Self:
        for _ in self.steps():
            pass
        return self

    def classifier(self) -> Classifier:
        return self.head.to_classifier(self.scaling, self.problem.source.classes)

    def curves(self) -> Curves:
        return self._recorder.curves()


def start(problem: Problem) -> Learner:
    method: type[Learner] = resolve_name(METHODS[problem.config.name])
    return method.start(problem)


def _optimiser(player: Player, config: MethodConfig) -> torch.optim.Optimizer:
    alike = defaultdict(list)
    for module, speed in player.speeds.items():
        for each in module.parameters():
            # Only matrices decay: it would pull biases, and WDIRL's class shares, towards uniform.
            alike[speed, config.weight_decay * (each.ndim > 1)].append(each)
    groups = [
        {"params": chosen, "speed": speed, "weight_decay": decay}
        for (speed, decay), chosen in alike.items()
    ]
    if config.optimiser == "rmsprop":
        return torch.optim.RMSprop(groups, alpha=RMSPROP_MEMORY)
    is_adamw = config.optimiser == "adamw"
    return torch.optim.Adam(groups, betas=ADAM_BETAS, fused=True, decoupled_weight_decay=is_adamw)


def _move(
    player: Player, optimiser: torch.optim.Optimizer, batch: Batch, rate: float
) -> dict[str, float]:
    losses = player.losses(batch)
    if not losses:
        return {}
    values = {name: loss.item() for name, loss in losses.items()}
    if not math.isfinite(sum(values.values())):
        raise SentishiftError("Training diverged. Lower method.learning_rate.")
    own = []
    for group in optimiser.param_groups:
        group["lr"] = rate * group["speed"]
        own += group["params"]
    optimiser.zero_grad()
    torch.stack(list(losses.values())).sum().backward(inputs=own)
    optimiser.step()
    return values
