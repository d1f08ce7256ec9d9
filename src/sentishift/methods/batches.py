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
            centred = latents - self.centre
            return np.divide(centred, self.scale, out=centred)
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
class Resident:
    """A problem's rows, scaled and moved to the device once, when a method first asks for them."""

    problem: Problem
    scaling: Scaling
    device: torch.device

    @cached_property
    def source(self) -> Rows:
        return self._moved(self.problem.source.latents)

    @cached_property
    def target(self) -> Rows:
        return self._moved(self.problem.target.latents)

    def _moved(self, latents: Latents) -> Rows:
        """Sparse ones stay on the host, since they might not fit once they are dense."""
        is_dense = isinstance(latents, np.ndarray)
        return self.scaling(latents, self.device) if is_dense else self.scaling.applied(latents)

    def take(self, everything: Rows, rows: NDArray[np.int64]) -> Rows:
        if isinstance(everything, Tensor):
            return everything.index_select(0, torch.from_numpy(rows).to(self.device))
        part = everything[rows]
        return part if self.device.type == "cpu" else dense(part).to(self.device)


@dataclass(frozen=True, eq=False)
class Batch:
    """Gathers only what the method asks for."""

    resident: Resident
    source_rows: NDArray[np.int64]
    target_rows: NDArray[np.int64]
    progress: float
    """The share of the steps that lie behind."""

    @property
    def problem(self) -> Problem:
        return self.resident.problem

    @cached_property
    def source(self) -> Rows:
        return self.resident.take(self.resident.source, self.source_rows)

    @cached_property
    def target(self) -> Rows:
        return self.resident.take(self.resident.target, self.target_rows)

    @cached_property
    def labels(self) -> Tensor:
        return self._of_source(self.problem.source.labels)

    @cached_property
    def domains(self) -> Tensor:
        return self._of_source(self.problem.source.domains)

    def _of_source(self, values: NDArray[np.int64]) -> Tensor:
        return torch.from_numpy(values[self.source_rows]).to(self.resident.device)


def batches(problem: Problem, scaling: Scaling, device: torch.device) -> Iterator[Batch]:
    # Separate streams give every method the same source batches, whatever the target's size.
    source_random, target_random = np.random.default_rng(problem.seed).spawn(2)
    size, steps = problem.config.batch_size, problem.config.steps
    source = _shuffled_rows(problem.source.latents.shape[0], size, source_random)
    target = _shuffled_rows(problem.target.latents.shape[0], size, target_random)
    resident = Resident(problem, scaling, device)
    for step in range(steps):
        yield Batch(resident, next(source), next(target), step / steps)


def _shuffled_rows(
    count: int, size: int, random: np.random.Generator
) -> Iterator[NDArray[np.int64]]:
    size = min(size, count)
    while True:
        yield from random.permutation(count)[: count - count % size].reshape(-1, size)
