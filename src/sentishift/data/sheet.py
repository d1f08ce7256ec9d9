"""A user's table, and which of its columns hold the text, the label and the domain."""

import glob
import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sentishift.data import public, roles
from sentishift.data.features import FEATURES_COLUMN, is_feature_row
from sentishift.data.layout import ROWS_LOOKED_AT
from sentishift.data.limits import MAX_FIELD_CHARACTERS, too_long
from sentishift.data.locations import File, files_at
from sentishift.data.reading import READERS, joined, read_file
from sentishift.errors import SentishiftError

Wanted = str | Sequence[str] | None
"""A column's name, or the names of several whose texts are to be joined."""


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    origin: str
    """What error messages call it."""
    frame: pd.DataFrame

    @classmethod
    def read(cls, location: str, name: str | None = None, hints: Collection[str] = ()) -> Self:
        """A file, or all files of a folder or a glob as one table."""
        files = files_at(location, READERS)
        frame = joined({file.origin: read_file(file.location, hints) for file in files})
        return cls.named(location, files, frame, name)

    @classmethod
    def named(
        cls, location: str, files: list[File], frame: pd.DataFrame, name: str | None = None
    ) -> Self:
        return cls(name or _name_of(File(location), files), File(location).origin, frame)

    @classmethod
    def read_apart(cls, location: str, name: str | None, hints: Collection[str]) -> list[Self]:
        """A sheet for each file. Those whose names differ only in digits are parts of one."""
        files = files_at(location, READERS)
        if len({re.sub(r"\d+", "", file.name.name) for file in files}) == 1:
            return [cls.read(location, name, hints)]
        return [cls.read(file.location, name, hints) for file in files]

    @property
    def names(self) -> list[str]:
        return [str(name) for name in self.frame.columns]

    @property
    def has_features(self) -> bool:
        places = roles.named(self.names, FEATURES_COLUMN)
        return bool(places) and all(map(is_feature_row, self.sample(places[0])))

    def sample(self, place: int) -> list[str]:
        step = len(self.frame) // ROWS_LOOKED_AT + 1
        return [cell for cell in as_texts(self.frame.iloc[::step, place]) if cell.strip()]

    def find(self, role: str, wanted: str | None) -> list[int]:
        """The positions of the columns that could play `role`."""
        if wanted:
            return roles.named(self.names, wanted)
        return roles.candidates(role, self.names, self.sample)

    def places(self, role: str, wanted: Wanted) -> list[int]:
        """Of the columns that do play it: one, unless several texts are to be joined."""
        if self.frame.columns.empty:
            raise SentishiftError(f"{self.origin}: is empty. Add a header and reviews.")
        if isinstance(wanted, str) and role == "text" and not self.find(role, wanted):
            wanted = [name.strip() for name in re.split("[,+]", wanted) if name.strip()]
        names = [wanted] if isinstance(wanted, str) else wanted
        return [self._only(role, name) for name in names] if names else [self._only(role, None)]

    def column(self, role: str, wanted: Wanted) -> list[str]:
        """Its cells, with '' for missing ones."""
        return self.texts_at(self.places(role, wanted))

    def array(self, role: str, wanted: Wanted) -> pa.ChunkedArray:
        """The same, without a Python object for each cell."""
        return self._array_at(self.places(role, wanted))

    def texts_at(self, places: list[int]) -> list[str]:
        return list(self._array_at(places).to_numpy().tolist())

    def _array_at(self, places: list[int]) -> pa.ChunkedArray:
        columns = [self.frame.iloc[:, place] for place in places]
        if len(columns) > 1:
            rows = zip(*map(as_texts, columns), strict=True)
            cells = _strings(["\n".join(filter(str.strip, row)) for row in rows])
        elif columns[0].dtype == pd.ArrowDtype(pa.large_string()):
            cells = pa.chunked_array(columns[0].array.__arrow_array__()).fill_null("")
        else:
            cells = _strings(as_texts(columns[0]))
        if (pc.max(pc.binary_length(cells)).as_py() or 0) > MAX_FIELD_CHARACTERS:
            lengths = pc.utf8_length(cells).to_numpy()
            if lengths.max() > MAX_FIELD_CHARACTERS:
                raise too_long(f"{self.origin}, row {lengths.argmax() + 1}")
        return cells

    def has_ratings(self, label_column: str | None) -> bool:
        """Whether the label column is named like one of stars."""
        return any(roles.is_rating(self.names[n]) for n in self.find("label", label_column))

    def _only(self, role: str, wanted: str | None) -> int:
        if role == "text" and self.has_features and not wanted:
            raise SentishiftError(
                f"{self.origin}: holds feature vectors, not text. Train with --encoder features, "
                "or name a column of text with --text-column."
            )
        found = self.find(role, wanted)
        if not found and not wanted:
            found = self._last_resort(role)
        if len(found) == 1:
            return found[0]
        names = [self.names[place] for place in found] or self.names
        listed = ", ".join(repr(name[:40]) for name in names[:20])
        which = f"column '{wanted}'" if wanted else f"{role} column"
        flag = "--by" if role == "by" else f"--{role}-column ({role}_column)"
        raise SentishiftError(
            f"{self.origin}: {'more than one' if found else 'no'} {which} among {listed}. "
            f"Name the column with {flag}."
        )

    def _last_resort(self, role: str) -> list[int]:
        """The only column is the text; beside the text, the only other one is the label."""
        if role == "text":
            return [0] if len(self.names) == 1 else []
        texts = self.find("text", None)
        others = [place for place in range(len(self.names)) if place not in texts]
        is_sole = role == "label" and len(texts) == len(others) == 1
        is_sole = is_sole and roles.key(self.names[others[0]]) not in roles.NO_LABELS
        return others if is_sole and roles.are_labels(self.sample(others[0])) else []

    def domains(self, domain_column: str | None) -> tuple[NDArray[np.int64], list[str]]:
        """Each row's place among the names: the domain column's values, or else the sheet's own."""
        if not domain_column or not self.find("domain", domain_column):
            return np.zeros(len(self.frame), np.int64), [self.name]
        codes, cells = factorised(self.array("domain", domain_column))
        return codes, [safe_name(cell.strip()) if cell.strip() else self.name for cell in cells]

    def split(self, domain_column: str | None) -> list["Sheet"]:
        if not domain_column or not self.find("domain", domain_column) or self.frame.empty:
            return [self]
        codes, names = self.domains(domain_column)
        domains = pd.Series(np.take(names, codes), index=self.frame.index)
        return [
            Sheet(domain, f"{self.origin} [{domain}]", rows)
            for domain, rows in self.frame.groupby(domains, sort=False)
        ]


def as_texts(cells: pd.Series) -> list[str]:
    cells = cells.astype(object)  # Arrow's own types do not count NaN as missing.
    if pd.api.types.infer_dtype(cells, skipna=False) == "string":
        return list(cells.to_numpy().tolist())
    return ["" if gone else _text(cell) for cell, gone in zip(cells, cells.isna(), strict=True)]


def factorised(cells: pa.ChunkedArray) -> tuple[NDArray[np.int64], list[str]]:
    """Each cell's place among the distinct ones, and those."""
    encoded = cells.dictionary_encode().combine_chunks()
    return encoded.indices.to_numpy().astype(np.int64), encoded.dictionary.to_pylist()


def _strings(cells: list[str]) -> pa.ChunkedArray:
    try:
        return pa.chunked_array([cells], pa.large_string())
    except UnicodeEncodeError:  # Half an emoji, in a frame that was read from JSON.
        return _strings([cell.encode(errors="replace").decode() for cell in cells])


def _text(cell: object) -> str:
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def safe_name(name: str) -> str:
    """A name that can stand in a path and a `models:/` URI."""
    return re.sub(r"[^\w.-]+", "-", name)[:80].strip(".-") or "unnamed"


def _name_of(whole: File, files: list[File]) -> str:
    if public.is_public(whole.location):
        return public.domain_of(whole.location)
    if files != [whole] and glob.has_magic(whole.name.name):
        stem = re.sub(r"\[.*?\]|[*?]", "", whole.name.stem).strip("_-. ")
        return safe_name(
            files[0].name.stem if len(files) == 1 else stem or files[0].name.parent.name
        )
    return safe_name(whole.name.stem or PurePath(files[0].origin).parent.name)
