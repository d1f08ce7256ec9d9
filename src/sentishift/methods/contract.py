"""What every method receives."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from sentishift.config.methods import MethodConfig
    from sentishift.data.records import Latents


@dataclass(frozen=True, eq=False)
class Labelled:
    latents: Latents
    labels: NDArray[np.int64]
    classes: list[str]
    domains: NDArray[np.int64]
    """Numbered from zero."""

    def take(self, rows: NDArray[np.bool_] | NDArray[np.int64]) -> Labelled:
        return Labelled(self.latents[rows], self.labels[rows], self.classes, self.domains[rows])

    @property
    def class_shares(self) -> NDArray[np.float64]:
        return np.bincount(self.labels, minlength=len(self.classes)) / len(self.labels)

    @property
    def domain_count(self) -> int:
        return int(self.domains.max()) + 1


@dataclass(frozen=True, eq=False)
class Unlabelled:
    latents: Latents


@dataclass(frozen=True, eq=False)
class Problem:
    source: Labelled
    target: Unlabelled
    config: MethodConfig
    seed: int

    @property
    def width(self) -> int:
        return int(self.source.latents.shape[1])
