"""What every method receives and returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from sentishift.classifier import Classifier
    from sentishift.config import MethodConfig
    from sentishift.curves import Curves
    from sentishift.data.records import Latents


@dataclass(frozen=True, eq=False)
class Labelled:
    latents: Latents
    labels: NDArray[np.int64]
    classes: list[str]

    @property
    def class_shares(self) -> NDArray[np.float64]:
        return np.bincount(self.labels, minlength=len(self.classes)) / len(self.labels)


@dataclass(frozen=True, eq=False)
class Unlabelled:
    latents: Latents


class Method(Protocol):
    def __call__(
        self, source: Labelled, target: Unlabelled, config: MethodConfig, seed: int
    ) -> tuple[Classifier, Curves]: ...
