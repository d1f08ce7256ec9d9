"""Reads a large table a part at a time, with the result that reading it whole would give.

A file that is not Parquet, JSON Lines or properly quoted delimited text in UTF-8 is read whole.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Self

import numpy as np
import pandas as pd

from sentishift.data.delimited import SEPARATORS
from sentishift.data.limits import check_ratio
from sentishift.data.locations import File, files_at
from sentishift.data.reading import PARQUET, READERS, joined, parquet_frames, parsed, read_file
from sentishift.data.regular_csv import is_quoted_properly
from sentishift.data.sheet import Sheet
from sentishift.errors import SentishiftError

START_BYTES, BLOCK_BYTES, LONGEST_BLOCK = 2**19, 2**22, 2**25
PARQUET_ROWS = 20_000
DELIMITED, JSON_LINES = (".csv", ".tsv", ".tab", ".txt"), (".jsonl", ".ndjson", ".json")

Frames = Callable[[], Iterator[pd.DataFrame]]


class IrregularError(ValueError):
    pass


@dataclass(frozen=True, eq=False)
class Stream:
    sample: Sheet
    """The start of its longest file, with all the columns."""
    rows: int
    files: list[Frames]

    @classmethod
    def of(cls, location: str, hints: Collection[str] = ()) -> Self:
        """Goes through it once, so that a bad row stops the work before it begins."""
        files = files_at(location, READERS)
        counts: dict[Frames, int] = {}
        tops = {}
        for file in files:
            frames, tops[file.origin], count = _surveyed(file, hints, keep=len(files) == 1)
            counts[frames] = count
        sample = _with_columns(next(max(counts, key=counts.__getitem__)()), joined(tops).columns)
        return cls(Sheet.named(location, files, sample), sum(counts.values()), list(counts))

    def sheets(self, most_rows: int) -> Iterator[Sheet]:
        origin, before = self.sample.origin, 0
        for frame in (each for frames in self.files for each in frames() if len(each)):
            frame = _with_columns(frame, self.sample.frame.columns)
            for start in range(0, len(frame), most_rows):
                part = frame.iloc[start : start + most_rows].reset_index(drop=True)
                yield Sheet(
                    self.sample.name, f"{origin} after row {before}" if before else origin, part
                )
                before += len(part)
        if not self.rows:
            yield self.sample


def _with_columns(frame: pd.DataFrame, columns: pd.Index) -> pd.DataFrame:
    if frame.columns.equals(columns):
        return frame
    gaps = {name: None for name in columns if name not in frame.columns}
    return pd.concat([frame, pd.DataFrame(gaps, frame.index, dtype=object)], axis=1)[columns]


def _surveyed(file: File, hints: Collection[str], keep: bool) -> tuple[Frames, pd.DataFrame, int]:
    """How to read it, a row with all of its columns, and the number of its rows."""
    if file.size > BLOCK_BYTES:
        # Reading it whole then gives the rows, or the error with its true place.
        with suppress(ValueError, SentishiftError):
            tops: list[pd.DataFrame] = []
            rows = 0
            for frame in _in_parts(file, hints):
                if not tops or not frame.columns.equals(tops[0].columns):
                    tops.append(_top(frame))
                rows += len(frame)
            names = pd.concat(tops).columns
            # Only JSON may bring new columns, and not by flattening some blocks and not others.
            is_alike = not any(str(name).rpartition(".")[0] in names for name in names)
            if len(tops) == 1 or (is_alike and file.name.suffix.lower() in JSON_LINES):
                return partial(_in_parts, file, hints), pd.concat(tops), rows
    whole = read_file(file.location, hints)
    top, count = _top(whole), len(whole)
    if keep:
        return partial(iter, [whole]), top, count
    return lambda: iter([read_file(file.location, hints)]), top, count


def _top(frame: pd.DataFrame) -> pd.DataFrame:
    """As objects, since a slice would keep all of Arrow's buffers alive."""
    return frame.head(1).astype(object).copy()


def _in_parts(file: File, hints: Collection[str]) -> Iterator[pd.DataFrame]:
    """Each block is parsed behind the file's start, which settles its header and dialect."""
    with file.opened() as stream:
        is_parquet = stream.read(len(PARQUET)) == PARQUET
    suffix, size = file.name.suffix.lower(), file.size
    with file.opened() as stream:
        if is_parquet:
            yield from parquet_frames(stream, size, file.origin, PARQUET_ROWS)
            return
        if suffix not in DELIMITED + JSON_LINES:
            raise IrregularError
        start, skipped, unpacked = b"", 0, 0
        for block in _blocks(stream, quoted=suffix in DELIMITED):
            check_ratio(unpacked := unpacked + len(block), size, file.origin)
            block.decode()
            frame = parsed(start + block, file.name, file.origin, hints)
            _check_regular(block, frame)
            yield frame.iloc[skipped:]
            if not start:
                start, skipped = block, len(frame)


def _check_regular(block: bytes, frame: pd.DataFrame) -> None:
    is_ascii = block.isascii() and b"\0" not in block
    if not is_ascii and not frame.attrs.get("encoding", "").startswith("utf-8"):
        raise IrregularError
    if frame.attrs["format"] == "JSON Lines":
        return
    separator = next(
        (k for k, name in SEPARATORS.items() if name == frame.attrs.get("separator")), ""
    )
    if not separator or not is_quoted_properly(block.removeprefix(b"\xef\xbb\xbf"), separator):
        raise IrregularError


def _blocks(stream: IO[bytes], quoted: bool) -> Iterator[bytes]:
    rest, size = b"", START_BYTES
    while chunk := stream.read(size):
        rest += chunk
        if end := _end_of_last_row(rest, quoted):
            yield rest[:end]
            rest, size = rest[end:], BLOCK_BYTES
        elif len(rest) > LONGEST_BLOCK:
            raise IrregularError
    if rest:
        yield rest


def _end_of_last_row(content: bytes, quoted: bool) -> int:
    """Not after an empty line, which is a row in a file's middle but none at its end."""
    data = np.frombuffer(content, np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    ends = ends[np.diff(ends, prepend=-1) > len(b"\r\n")]
    if quoted:
        ends = ends[np.searchsorted(np.flatnonzero(data == ord('"')), ends) % 2 == 0]
    return int(ends[-1]) + 1 if len(ends) else 0
