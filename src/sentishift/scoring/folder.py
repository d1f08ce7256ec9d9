"""The output folder, local or remote, and its record of the parts that are done."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import fsspec
import pandas as pd
import pyarrow as pa

from sentishift.checkpoint import Checkpoint
from sentishift.data.locations import files_at
from sentishift.data.reading import READERS
from sentishift.data.sheet import as_texts
from sentishift.data.writing import write_file
from sentishift.environment import without_credentials
from sentishift.errors import SentishiftError, one_line

# Spark, pandas and sentishift all pass over names that start with an underscore.
RECORD, REPORT = "_sentishift", "_drift.json"
PART = re.compile(r"part-(\d+)\.\w+")


class OutputFolder:
    def __init__(self, location: str, suffix: str) -> None:
        self.origin, self._suffix = without_credentials(location), suffix
        with self._reaching():
            self._system, self._path = fsspec.url_to_fs(location, use_listings_cache=False)

    def claim(self, source: str, keys: list[str]) -> None:
        """Leaves only those of our own parts that the new run would write alike."""
        inputs = [source, *(file.location for file in files_at(source, READERS))]
        with self._reaching():
            ours = f"{self._system.unstrip_protocol(self._path)}/"
            for system, path in map(fsspec.url_to_fs, inputs):
                theirs = f"{system.unstrip_protocol(path)}/"
                if theirs.startswith(ours) or ours.startswith(theirs):
                    raise SentishiftError(f"{self.origin}: also holds the input. Choose another.")
            self._system.makedirs(self._path, exist_ok=True)
            paths = self._system.ls(self._path, False) if self._system.exists(self._path) else []
            names = [each.rstrip("/").rpartition("/")[2] for each in paths]
            parts = [part for name in names if (part := PART.fullmatch(name))]
            if parts and RECORD not in names:
                raise SentishiftError(
                    f"{self.origin}: holds {parts[0][0]}, which sentishift did not write. Choose "
                    "an empty folder."
                )
            self._put(f"{RECORD}/README", b"Which parts are done, so that a rerun can resume.\n")
            done = {self._name(n) for n, key in enumerate(keys) if self.note(n, key)}
            for name in {part[0] for part in parts} - done | {REPORT} & set(names):
                self._system.rm_file(f"{self._path}/{name}")

    def note(self, number: int, key: str) -> Checkpoint | None:
        """What scoring found in that part, if it is done."""
        try:
            note = Checkpoint.from_files(partial(self._read_note, number))
            size = self._system.size(f"{self._path}/{self._name(number)}")
        except (OSError, ValueError):
            return None
        return note if (note.settings["key"], note.settings["bytes"]) == (key, size) else None

    def write(self, number: int, key: str, rows: pd.DataFrame, note: Checkpoint) -> None:
        rows = _typed(rows) if self._suffix == "parquet" else rows
        with TemporaryDirectory() as scratch:
            write_file([rows], path := Path(scratch) / self._name(number), [])
            content = path.read_bytes()
        signed = Checkpoint(note.settings | {"key": key, "bytes": len(content)}, note.tensors)
        with self._reaching():
            self._put(self._name(number), content)
            for name, each in signed.to_files().items():
                self._put(f"{RECORD}/{number}-{name}", each)

    def close(self, report: dict[str, Any]) -> None:
        """The report comes last, and so tells readers that the folder is whole."""
        with self._reaching():
            self._put(REPORT, json.dumps(report, indent=2, ensure_ascii=False).encode())

    def _name(self, number: int) -> str:
        return f"part-{number:05}.{self._suffix}"

    def _read_note(self, number: int, name: str) -> bytes:
        return bytes(self._system.cat_file(f"{self._path}/{RECORD}/{number}-{name}"))

    def _put(self, name: str, content: bytes) -> None:
        scratch = f"{self._path}/{RECORD}/.{name.rpartition('/')[2]}"
        self._system.makedirs(f"{self._path}/{RECORD}", exist_ok=True)
        self._system.pipe_file(scratch, content)
        self._system.mv(scratch, f"{self._path}/{name}")

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except SentishiftError:
            raise
        except Exception as error:  # Each of fsspec's back ends has errors of its own.
            raise SentishiftError(
                f"{self.origin}: cannot be written ({without_credentials(one_line(error))}). "
                "Check the place and the space, and run again; finished parts are kept."
            ) from error


def _typed(rows: pd.DataFrame) -> pd.DataFrame:
    """Untyped columns become text, or the parts of one folder could differ in their types."""
    typed, text = rows.copy(), pd.ArrowDtype(pa.large_string())
    for place, (_, cells) in enumerate(rows.items()):
        if cells.dtype == object:
            typed.isetitem(place, pd.Series(as_texts(cells), rows.index, text).mask(cells.isna()))
    return typed
