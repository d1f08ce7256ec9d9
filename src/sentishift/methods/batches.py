"""Standardised random batches of source and target latents, dense or sparse."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from sentishift.methods.contract import Problem

if TYPE_CHECKING:
    from sentishift.data.records import Latents

Rows: TypeAlias = Tensor | sparse.csr_array
"""Sparse latents stay sparse on a CPU; an accelerator is quicker with dense ones."""

# Some dimensions of an embedding are constant, and dividing by their spread would amplify noise.
SCALE_FLOOR = 0.1
# Sparse rows have length 1, which is too short to learn from at the rate that suits dense ones.
SPARSE_SCALE = 0.25


@dataclass(frozen=True, eq=False)
class Scaling:
    centre: NDArray[np.float32]
    scale: NDArray[np.float32]

    @classmethod
    def of(cls, latents: Latents, standardise: bool) -> Self:
        zeros = np.zeros(latents.shape[1], dtype=np.float32)
        if not standardise:
            return cls(zeros, zeros + 1)
        if not isinstance(latents, np.ndarray):
            # Standardising TF-IDF would blow up its rare terms.
            return cls(zeros, zeros + SPARSE_SCALE)
        spread = latents.std(axis=0)
        floor = max(SCALE_FLOOR * float(spread.mean()), 1e-6)
        return cls(latents.mean(axis=0), np.maximum(spread, floor))

    def applied(self, latents: Latents) -> Latents:
        if isinstance(latents, np.ndarray):
            return (latents - self.centre) / self.scale
        scaled = latents.copy()
        scaled.data /= self.scale[scaled.indices]
        return scaled

    def __call__(self, latents: Latents, device: torch.device) -> Rows:
        scaled = self.applied(latents)
        if isinstance(scaled, np.ndarray):
            return torch.from_numpy(scaled).to(device)
        return scaled if device.type == "cpu" else dense(scaled).to(device)


def dense(rows: Rows) -> Tensor:
    return rows if isinstance(rows, Tensor) else torch.from_numpy(rows.toarray())


@dataclass(frozen=True, eq=False)
class Batch:
    """Gathers only what the method asks for."""

    problem: Problem
    scaling: Scaling
    device: torch.device
    source_rows: NDArray[np.int64]
    target_rows: NDArray[np.int64]
    progress: float
    """The share of the steps that lie behind."""

    @cached_property
    def source(self) -> Rows:
        return self.scaling(self.problem.source.latents[self.source_rows], self.device)

    @cached_property
    def target(self) -> Rows:
        return self.scaling(self.problem.target.latents[self.target_rows], self.device)

    @cached_property
    def labels(self) -> Tensor:
        return torch.from_numpy(self.problem.source.labels[self.source_rows]).to(self.device)

    @cached_property
    def domains(self) -> Tensor:
        return torch.from_numpy(self.problem.source.domains[self.source_rows]).to(self.device)


def batches(problem: Problem, scaling: Scaling, device: torch.device) -> Iterator[Batch]:
    # Separate streams give every method the same source batches, whatever the target's size.
    source_random, target_random = np.random.default_rng(problem.seed).spawn(2)
    size = problem.config.batch_size
    source = _shuffled_rows(problem.source.latents.shape[0], size, source_random)
    target = _shuffled_rows(problem.target.latents.shape[0], size, target_random)
    steps = problem.config.steps
    for step in range(steps):
        yield Batch(problem, scaling, device, next(source), next(target), step / steps)


def _shuffled_rows(
    count: int, size: int, random: np.random.Generator
) -> Iterator[NDArray[np.int64]]:
    size = min(size, count)
    while True:
        yield from random.permutation(count)[: count - count % size].reshape(-1, size)
