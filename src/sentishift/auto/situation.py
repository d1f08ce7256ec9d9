"""All that adaptation may look at."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sentishift.methods.contract import Labelled, Problem, Unlabelled

if TYPE_CHECKING:
    from sentishift.config.methods import MethodConfig
    from sentishift.data.languages import Languages
    from sentishift.data.records import Latents


@dataclass(frozen=True, eq=False)
class Rows:
    latents: Latents
    texts: list[str]

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: NDArray[np.int64]) -> Rows:
        return Rows(self.latents[rows], [self.texts[row] for row in rows])


@dataclass(frozen=True, eq=False)
class Handed(Rows):
    """Target rows whose labels the user handed over to learn from."""

    labels: NDArray[np.int64]
    places: NDArray[np.int64]
    """Each one's row of the target, or -1."""


@dataclass(frozen=True, eq=False)
class Situation:
    source: Labelled
    domain_names: list[str]
    held_out: NDArray[np.bool_]
    """The source rows that the encoder was not tuned on."""
    target: Rows
    languages: Languages
    is_multilingual: bool
    """Whether the encoder is."""
    seed: int
    handed: Handed | None = None

    @cached_property
    def training(self) -> Labelled:
        return self.source.take(~self.held_out)

    def problem(self, target: Latents, config: MethodConfig) -> Problem:
        """A tiny domain may be held out whole, and methods take no gaps in the numbering."""
        domains = np.unique(self.training.domains, return_inverse=True)[1]
        source = replace(self.training, domains=domains)
        return Problem(source, Unlabelled(target), config, self.seed)

    @cached_property
    def judging(self) -> Labelled:
        """A class too rare to have held-out rows is judged on its training rows."""
        is_missing = ~np.isin(self.source.labels, self.source.labels[self.held_out])
        return self.source.take(self.held_out | is_missing)
