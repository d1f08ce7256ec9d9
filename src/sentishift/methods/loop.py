"""The training loop that all methods share. It keeps the last step: nothing selects a model."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from sentishift.curves import CurveRecorder, Curves
from sentishift.errors import SentishiftError
from sentishift.hardware import best_device
from sentishift.methods.batches import Batch, Scaling, batches
from sentishift.methods.contract import Labelled, Unlabelled
from sentishift.methods.networks import Head
from sentishift.progress import progress

if TYPE_CHECKING:
    from sentishift.classifier import Classifier
    from sentishift.config import MethodConfig

ADAM_BETAS = (0.5, 0.999)


@dataclass(frozen=True)
class Player:
    """Parameters that descend the sum of some losses. Players move in turn on each batch."""

    losses: Callable[[Batch], dict[str, Tensor]]
    parameters_by_speed: dict[float, Iterable[nn.Parameter]]
    """Keyed by a multiple of the learning rate."""


class Learner(nn.Module, ABC):
    def __init__(self, source: Labelled) -> None:
        super().__init__()
        self.head = Head(source.latents.shape[1], source.classes)

    @abstractmethod
    def players(self) -> list[Player]: ...


def train(
    learner: Learner, source: Labelled, target: Unlabelled, config: MethodConfig, seed: int
) -> tuple[Classifier, Curves]:
    device = best_device()
    players = learner.to(device).players()
    optimisers = [_optimiser(player, config) for player in players]
    schedules = [
        torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, total_iters=config.steps)
        for optimiser in optimisers
    ]
    scaling = Scaling.of(source.latents)
    stream = batches(source, target, scaling, config.batch_size, seed, device)
    recorder = CurveRecorder()
    for _ in progress(range(config.steps), f"Training {type(learner).__name__}"):
        batch = next(stream)
        for player, optimiser, schedule in zip(players, optimisers, schedules, strict=True):
            recorder.add(_move(player, optimiser, batch))
            schedule.step()
    return learner.head.to_classifier(scaling), recorder.curves()


def _optimiser(player: Player, config: MethodConfig) -> torch.optim.Optimizer:
    # Only matrices decay: it would pull biases, and WDIRL's class shares, towards uniform.
    groups = [
        {
            "params": [parameter],
            "lr": config.learning_rate * speed,
            "weight_decay": config.weight_decay if parameter.ndim > 1 else 0.0,
        }
        for speed, parameters in player.parameters_by_speed.items()
        for parameter in parameters
    ]
    return torch.optim.AdamW(groups, betas=ADAM_BETAS, fused=True)


def _move(player: Player, optimiser: torch.optim.Optimizer, batch: Batch) -> dict[str, float]:
    losses = player.losses(batch)
    values = {name: loss.item() for name, loss in losses.items()}
    if not math.isfinite(sum(values.values())):
        raise SentishiftError("Training diverged. Lower method.learning_rate.")
    own = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    optimiser.zero_grad()
    torch.stack(list(losses.values())).sum().backward(inputs=own)
    optimiser.step()
    return values
