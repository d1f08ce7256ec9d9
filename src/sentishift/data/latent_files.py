"""Stored latents, of which only the wanted rows come into memory."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy import sparse

from sentishift.data.records import Latents, latents_from_table


@dataclass(frozen=True, eq=False)
class LatentFile:
    opened: Callable[[], AbstractContextManager[pq.ParquetFile]]

    @cached_property
    def _starts(self) -> NDArray[np.int64]:
        with self.opened() as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            return np.cumsum([0, *(group.num_rows for group in groups)])

    @cached_property
    def rows_by_key(self) -> pd.Series:
        with self.opened() as file:
            keys = file.read(["key"])["key"].to_numpy()
        keys, rows = np.unique(keys, return_index=True)
        return pd.Series(rows, index=keys)

    def whole(self) -> Latents:
        return self[np.arange(self._starts[-1])]

    def __getitem__(self, rows: NDArray[np.int64]) -> Latents:
        groups = np.searchsorted(self._starts, rows, side="right") - 1
        dense, parts = None, []
        with self.opened() as file:
            for group in np.unique(groups) if len(rows) else [0]:
                places = np.flatnonzero(groups == group)
                part = latents_from_table(file.read_row_group(group, use_threads=False))
                part = part[rows[places] - self._starts[group]]
                if not isinstance(part, np.ndarray):
                    parts.append(part)
                    continue
                if dense is None:
                    dense = np.empty((len(rows), part.shape[1]), part.dtype)
                dense[places] = part
        if dense is not None:
            return dense
        return sparse.vstack(parts, "csr")[np.argsort(np.argsort(groups, kind="stable"))]
