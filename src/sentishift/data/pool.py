"""All sources' labelled rows. They stay in Arrow until it is known which of them are wanted."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sentishift.config.data import Columns
from sentishift.data.labels import in_order, source_classes
from sentishift.data.overlap import keys_of
from sentishift.data.records import Sources
from sentishift.data.regular_csv import blank
from sentishift.data.sheet import Sheet, factorised
from sentishift.errors import SentishiftError

MIN_ROWS_TO_JUDGE_LABELS, MAX_CLASSES = 20, 1000


@dataclass(frozen=True, eq=False)
class Pool:
    texts: pa.ChunkedArray
    labels: NDArray[np.int64]
    """Into `classes`, or -1 for a row without text or class."""
    domains: NDArray[np.int64]
    classes: list[str]
    domain_names: list[str]

    @classmethod
    def of(cls, sheets: Sequence[Sheet], columns: Columns) -> Self:
        files = {sheet.origin: sheet for sheet in sheets}
        texts = {key: sheet.array("text", columns.text_column) for key, sheet in files.items()}
        cells = {
            # A total under the table has no text, and must not pass for a rating.
            key: factorised(
                pc.if_else(blank(texts[key]), "", sheet.array("label", columns.label_column))
            )
            for key, sheet in files.items()
        }
        ratings = [key for key, sheet in files.items() if sheet.has_ratings(columns.label_column)]
        distinct = {key: found for key, (_, found) in cells.items()}
        mappings = source_classes(distinct, columns.labels, ratings)
        classes = in_order({name for each in mappings.values() for name in each.values() if name})
        place = {name: number for number, name in enumerate(classes)}
        labels, domains = [], []
        names: dict[str, int] = {}
        for key, sheet in files.items():
            codes, found = cells[key]
            numbers = [place.get(mappings[key][label] or "", -1) for label in found]
            labels.append(_checked(np.array(numbers, np.int64)[codes], key))
            codes, found = sheet.domains(columns.domain_column)
            domains.append(np.array([names.setdefault(each, len(names)) for each in found])[codes])
        if len(classes) < 2:
            raise SentishiftError(
                f"{', '.join(files)}: every label is '{classes[0]}'. Add rows of another class."
            )
        together = pa.chunked_array([chunk for each in texts.values() for chunk in each.chunks])
        return cls(together, np.concatenate(labels), np.concatenate(domains), classes, list(names))

    @cached_property
    def _keys(self) -> pa.ChunkedArray:
        return keys_of(self.texts)

    @property
    def usable(self) -> NDArray[np.bool_]:
        return self.labels >= 0

    def overlapping(self, texts: list[str]) -> NDArray[np.bool_]:
        theirs = keys_of(pa.chunked_array([texts], pa.large_string())).combine_chunks()
        return np.asarray(pc.is_in(self._keys, theirs).to_numpy() & self.usable)

    def where(self, keep: NDArray[np.bool_]) -> Self:
        texts = self.texts.filter(keep)
        return replace(self, texts=texts, labels=self.labels[keep], domains=self.domains[keep])

    def sources(self) -> Sources:
        domains = np.array(self.domain_names, dtype=object)[self.domains].tolist()
        return Sources(self.texts.to_numpy().tolist(), self.labels, domains, self.classes)

    def sha256(self) -> str:
        names = json.dumps([self.classes, self.domain_names]).encode()
        return sha256_of(self.texts, names, self.labels.tobytes(), self.domains.tobytes())


def sha256_of(texts: pa.ChunkedArray, *more: bytes) -> str:
    digest = hashlib.sha256(pc.binary_length(texts).to_numpy().tobytes())
    for chunk in filter(len, texts.chunks):
        _, offsets, data = chunk.buffers()
        ends = np.frombuffer(offsets, np.int64)[[chunk.offset, chunk.offset + len(chunk)]]
        digest.update(data[ends[0] : ends[1]])
    for part in more:
        digest.update(part)
    return digest.hexdigest()


def _checked(labels: NDArray[np.int64], origin: str) -> NDArray[np.int64]:
    counts = np.bincount(labels[labels >= 0])
    rows, distinct = counts.sum(), np.count_nonzero(counts)
    if not rows:
        raise SentishiftError(
            f"{origin}: no row has both a text and a label. Add some, or leave it out."
        )
    if distinct > MAX_CLASSES or (rows >= MIN_ROWS_TO_JUDGE_LABELS and distinct > 0.9 * rows):
        raise SentishiftError(
            f"{origin}: {rows} rows have {distinct} different labels. Name the column of classes "
            "with --label-column (label_column in YAML or Python)."
        )
    return labels
