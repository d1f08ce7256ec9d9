"""Standardised random batches of source and target latents, dense or sparse."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentishift.methods.contract import Labelled, Unlabelled

if TYPE_CHECKING:
    from sentishift.data.records import Latents

# Some dimensions of an embedding are constant, and dividing by their spread would amplify noise.
SCALE_FLOOR = 0.1
# Sparse rows have length 1, which is too short to learn from at the rate that suits dense ones.
SPARSE_SCALE = 0.25


@dataclass(frozen=True, eq=False)
class Scaling:
    centre: NDArray[np.float32]
    scale: NDArray[np.float32]

    @classmethod
    def of(cls, latents: Latents) -> Self:
        if not isinstance(latents, np.ndarray):
            # Standardising TF-IDF would blow up its rare terms.
            zeros = np.zeros(latents.shape[1], dtype=np.float32)
            return cls(zeros, np.full_like(zeros, SPARSE_SCALE))
        spread = latents.std(axis=0)
        floor = max(SCALE_FLOOR * float(spread.mean()), 1e-6)
        return cls(latents.mean(axis=0), np.maximum(spread, floor))

    def __call__(self, latents: Latents) -> Tensor:
        dense = latents if isinstance(latents, np.ndarray) else latents.toarray()
        return torch.from_numpy((dense - self.centre) / self.scale)


@dataclass(frozen=True, eq=False)
class Batch:
    source: Tensor
    labels: Tensor
    target: Tensor


def batches(
    source: Labelled,
    target: Unlabelled,
    scaling: Scaling,
    size: int,
    seed: int,
    device: torch.device,
) -> Iterator[Batch]:
    # Separate streams give every method the same source batches, whatever the target's size.
    source_random, target_random = np.random.default_rng(seed).spawn(2)
    for source_rows, target_rows in zip(
        _shuffled_rows(source.latents.shape[0], size, source_random),
        _shuffled_rows(target.latents.shape[0], size, target_random),
        strict=True,
    ):
        yield Batch(
            scaling(source.latents[source_rows]).to(device),
            torch.tensor(source.labels[source_rows], device=device),
            scaling(target.latents[target_rows]).to(device),
        )


def _shuffled_rows(
    count: int, size: int, random: np.random.Generator
) -> Iterator[NDArray[np.int64]]:
    size = min(size, count)
    while True:
        yield from random.permutation(count)[: count - count % size].reshape(-1, size)
