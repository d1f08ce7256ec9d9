"""The settings of the methods."""

from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
)

from sentishift.config.fields import Section, Share
from sentishift.methods import AUTO, BASELINE, METHODS


def _known_method(name: str) -> str:
    if name not in (AUTO, *METHODS):
        raise ValueError(f"'{name}' is not a method; choose from {', '.join([AUTO, *METHODS])}")
    return name


class CycleGan(Section):
    curriculum: Literal["model-free", "model-based", "cmss", "none"] = "model-free"
    generator: Literal["residual", "plain", "identity"] = "residual"
    hidden: list[PositiveInt] = [32]
    reach: PositiveFloat = 0.25
    by_class: bool = True
    warm_up: Share = 0.2
    raw_share: Share = 0.5
    speed: PositiveFloat = 0.06
    average_from: Share | None = 0.3
    gan_weight: NonNegativeFloat = 1.0
    cycle_weight: NonNegativeFloat = 1.0
    cycle_per_dimension: bool = True
    task_into_generator: NonNegativeFloat = 0.1


class Wdirl(Section):
    correct_prior: bool = True
    moments: Literal["mixture", "per-class"] = "mixture"
    shares: dict[str, PositiveFloat] | None = None
    learn_shares: bool = True


class Auto(Section):
    candidates: list[Annotated[str, AfterValidator(_known_method)]] = ["c-cyclegan", "wdirl-cmd"]
    steps: PositiveInt = 100

    @field_validator("candidates")
    @classmethod
    def _only_rivals(cls, names: list[str]) -> list[str]:
        return [name for name in names if name not in (AUTO, BASELINE)]


class MethodConfig(Section):
    shorthand = "name"
    name: Annotated[str, AfterValidator(_known_method)] = AUTO
    steps: PositiveInt = 500
    batch_size: Annotated[int, Field(ge=2)] = 128
    learning_rate: PositiveFloat = 3e-3
    weight_decay: NonNegativeFloat = 1.0
    optimiser: Literal["adamw", "adam", "rmsprop"] = "adamw"
    halve_every: PositiveInt | None = None
    standardise: bool = True
    head_layers: Annotated[int, Field(ge=2)] = 2
    alignment_weight: NonNegativeFloat = 1.0
    student_loss: Share | None = None
    """The accuracy that a distilled student may cost, or None for no student."""
    auto: Auto = Auto()
    cyclegan: CycleGan = CycleGan()
    wdirl: Wdirl = Wdirl()

    @property
    def plugins(self) -> list[str]:
        """The code that it loads by name."""
        names = [BASELINE, *self.auto.candidates] if self.name == AUTO else [self.name]
        return [METHODS[name] for name in names]
