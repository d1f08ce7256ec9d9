"""The rows that a version is judged on, with its own answers, so that few are encoded twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from sentishift.committee import Committee
from sentishift.data.holdout import held_out, lots
from sentishift.data.overlap import text_keys
from sentishift.data.records import LatentRows, Sources, Target

HELD_OUT, SOURCE, TARGET, LEARNT = "held out", "source", "target", "learnt"
HELD_OUT_ROWS, TARGET_ROWS = 2000, 500
SOURCE_ROWS, ROWS_A_SOURCE = 1000, (40, 200)
SCHEMA = pa.schema(
    {
        "role": pa.string(),
        "key": pa.int64(),
        "text": pa.large_string(),
        "label": pa.string(),
        "source": pa.string(),
        "probabilities": pa.list_(pa.float64()),
    }
)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Rows by their role: the held-out source rows, a sample of each source and of the target,
    and the bare keys of all rows whose labels were learnt from. The samples are stable."""

    rows: pd.DataFrame

    @classmethod
    def of(
        cls,
        sources: Sources,
        source_latents: LatentRows,
        target: Target,
        target_latents: LatentRows,
        committee: Committee,
        handed: Sequence[str] = (),
    ) -> Self:
        def answered(rows: pd.DataFrame, latents: LatentRows) -> pd.DataFrame:
            found = committee.predict_proba(latents[rows.index.to_numpy()], rows["text"].tolist())
            return rows.assign(probabilities=found.tolist())

        is_held, labelled = held_out(sources.texts, sources.labels), labelled_rows(sources)
        ours, theirs = _by_lot(labelled), _by_lot(_keyed(target.texts))
        each = int(np.clip(SOURCE_ROWS // ours["source"].nunique(), *ROWS_A_SOURCE))
        learnt = np.union1d(labelled["key"][~is_held], text_keys(handed))
        parts = {
            HELD_OUT: answered(ours[is_held[ours.index]][:HELD_OUT_ROWS], source_latents),
            SOURCE: answered(ours.groupby("source").head(each), source_latents),
            TARGET: answered(theirs[:TARGET_ROWS], target_latents),
            LEARNT: pd.DataFrame({"key": learnt}),
        }
        return cls(pd.concat([rows.assign(role=role) for role, rows in parts.items()]))

    def part(self, role: str) -> pd.DataFrame:
        return self.rows[self.rows["role"] == role]

    def for_keeping(self, labels_from: "Evidence | None" = None) -> Self:
        """Only the held-out rows keep their text. They take the labels of an earlier version."""
        rows = self.rows.reset_index(drop=True)
        is_held = rows["role"] == HELD_OUT
        rows["text"] = rows["text"].where(is_held)
        if labels_from:
            earlier = rows["key"].map(labels_from.part(HELD_OUT).set_index("key")["label"])
            rows["label"] = earlier.where(is_held & earlier.notna(), rows["label"])
        return type(self)(rows)

    def to_table(self) -> pa.Table:
        return pa.Table.from_pandas(self.rows, SCHEMA, False).replace_schema_metadata()

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        return cls(table.to_pandas())


def labelled_rows(rows: Sources) -> pd.DataFrame:
    labels = np.array(rows.classes, dtype=object)[rows.labels]
    return _keyed(rows.texts).assign(label=labels, source=rows.domains)


def _keyed(texts: list[str]) -> pd.DataFrame:
    return pd.DataFrame({"key": text_keys(texts), "text": texts})


def _by_lot(rows: pd.DataFrame) -> pd.DataFrame:
    """The lowest lots are held out of any sources, however many rows they have."""
    return rows.iloc[np.argsort(lots(rows["text"].tolist()), kind="stable")].drop_duplicates("key")
