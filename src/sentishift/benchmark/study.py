"""A table's data, as its steps hand it on: encoded texts, and tasks that point into them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from sentishift.checkpoint import Checkpoint
from sentishift.data.latent_files import LatentFile
from sentishift.data.records import Latents, Sources, Target
from sentishift.methods.contract import Labelled, Unlabelled


@dataclass(frozen=True, eq=False)
class Plan:
    """One task. It has no labels of the target."""

    group: str
    """Of the encoder, whose rows the numbers below point to."""
    source_rows: NDArray[np.int64]
    labels: NDArray[np.int64]
    domains: NDArray[np.str_]
    classes: list[str]
    target_rows: NDArray[np.int64]
    held_out: NDArray[np.bool_]

    def source(self, latents: Latents, domain: str | None = None) -> Labelled:
        chosen = self.domains == domain if domain else slice(None)
        domains = np.unique(self.domains[chosen], return_inverse=True)[1]
        rows = latents[self.source_rows[chosen]]
        return Labelled(rows, self.labels[chosen], self.classes, domains)

    def target(self, latents: Latents) -> Unlabelled:
        return Unlabelled(latents[self.target_rows[~self.held_out]])

    def records(self, texts: list[str]) -> tuple[Sources, Target]:
        """As `mda_pipeline` would have them. `texts` are those of the group's rows."""
        ours, theirs = (
            [texts[row] for row in rows] for rows in (self.source_rows, self.target_rows)
        )
        sources = Sources(ours, self.labels, self.domains.tolist(), self.classes)
        return sources, Target(theirs, self.held_out, self.group)

    def to_checkpoint(self) -> Checkpoint:
        names, numbers = np.unique(self.domains, return_inverse=True)
        arrays = vars(self) | {"domains": numbers}
        settings = {name: arrays.pop(name) for name in ("group", "classes")}
        return Checkpoint(settings | {"domains": names.tolist()}, arrays)

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        domains = np.array(checkpoint.settings["domains"])[checkpoint.tensors["domains"]]
        fields: dict[str, Any] = checkpoint.settings | checkpoint.tensors | {"domains": domains}
        return cls(**fields)


def with_inputs(
    plans: Mapping[str, Checkpoint], inputs: Sequence[Mapping[str, LatentFile]]
) -> Iterator[tuple[str, Plan, Latents]]:
    """Each task, with the encoded corpus and other texts of its group, one below the other."""

    @lru_cache(maxsize=1)
    def stacked(group: str) -> Latents:
        parts = [files[group].whole() for files in inputs if group in files]
        return np.vstack(parts) if isinstance(parts[0], np.ndarray) else sparse.vstack(parts)

    for name, checkpoint in plans.items():
        plan = Plan.from_checkpoint(checkpoint)
        yield name, plan, stacked(plan.group)


def texts_of(group: str, parts: Sequence[Mapping[str, pa.Table]]) -> list[str]:
    return [
        text for tables in parts if group in tables for text in tables[group]["text"].to_pylist()
    ]
