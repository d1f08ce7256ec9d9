"""One direction of a CycleGAN: a generator, its discriminator, and the curriculum between them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from torch import Tensor, nn

from sentishift.methods import losses
from sentishift.methods.batches import Rows, dense
from sentishift.methods.networks import mlp

if TYPE_CHECKING:
    from sentishift.config.methods import CycleGan


@dataclass(frozen=True, eq=False)
class Side:
    rows: Rows
    classes: Tensor
    """One-hot."""


@dataclass(frozen=True, eq=False)
class Crossing:
    origin: Side
    generated: Tensor
    real: Side


class Generator(nn.Module):
    """MLP(z); or z + MLP(z), which starts as the identity and moves a row only so far."""

    def __init__(self, width: int, settings: CycleGan) -> None:
        super().__init__()
        self.change, self.reach = mlp(width, *settings.hidden, width), settings.reach
        self.is_residual = settings.generator != "plain"
        if self.is_residual:
            for parameter in self.change[-1].parameters():
                nn.init.zeros_(parameter)

    def forward(self, rows: Rows) -> Tensor:
        change: Tensor = self.change(rows)
        if not self.is_residual:
            return change
        start = dense(rows)
        allowed = self.reach * start.detach().norm(dim=1, keepdim=True)
        length = change.norm(dim=1, keepdim=True).clamp(min=1e-12)
        return start.addcmul(change, allowed / length.maximum(allowed))


class Translation(nn.Module):
    def __init__(self, width: int, classes: int, settings: CycleGan) -> None:
        super().__init__()
        self.settings, widths = settings, [width, *settings.hidden]
        self.generator = Generator(width, settings)
        self.discriminator = mlp(*widths, classes if settings.by_class else 1)
        selects = settings.curriculum in ("model-based", "cmss")
        self.selector = mlp(*widths, 1) if selects else nn.Sequential()

    def forward(self, origin: Side, real: Side) -> Crossing:
        return Crossing(origin, self.generator(origin.rows), real)

    def judged(self, rows: Rows, side: Side) -> Tensor:
        """Log-odds of being real; by class, of being a real row of its own class."""
        logits: Tensor = self.discriminator(rows)
        return (logits * side.classes).sum(dim=1) if self.settings.by_class else logits[:, 0]

    def weights(self, crossing: Crossing, logits: Tensor) -> Tensor:
        match self.settings.curriculum:
            case "model-free":
                return losses.model_free_weights(logits)
            case "model-based":
                return losses.model_based_weights(self.selector(crossing.generated.detach())[:, 0])
            case "cmss":
                return losses.model_based_weights(self.selector(crossing.origin.rows)[:, 0])
            case "none":
                return losses.uniform_weights(logits)

    def discriminator_loss(self, crossing: Crossing) -> Tensor:
        logits = self.judged(crossing.generated.detach(), crossing.origin)
        real = self.judged(crossing.real.rows, crossing.real)
        return losses.discriminator_loss(real, logits, self.weights(crossing, logits).detach())

    def generator_losses(self, crossing: Crossing, name: str) -> dict[str, Tensor]:
        logits = self.judged(crossing.generated, crossing.origin)
        fooling = losses.generator_loss(logits, self.weights(crossing, logits))
        found = {f"gan_{name}": self.settings.gan_weight * fooling}
        if self.settings.curriculum == "model-based":
            on_real = self.selector(crossing.real.rows)[:, 0]
            found[f"uniformity_{name}"] = losses.uniformity_loss(on_real)
        return found
