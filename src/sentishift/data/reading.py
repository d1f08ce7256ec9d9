"""Reads a file into a frame, every cell as the user wrote it. `attrs` says how it was read."""

import math
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import PurePath
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sentishift.data import research_formats
from sentishift.data.delimited import read_delimited
from sentishift.data.json_files import read_json
from sentishift.data.limits import check_ratio, check_size
from sentishift.data.locations import File, holds_data
from sentishift.data.unpacking import READ_ERRORS, ZIP, open_zip, plain_name, unpacked, unreadable
from sentishift.data.workbooks import read_workbook
from sentishift.errors import SentishiftError

PARQUET, OLD_EXCEL = b"PAR1", b"\xd0\xcf\x11\xe0"
PARQUET_BATCH_ROWS, PARQUET_BUFFER_BYTES = 256, 2**20

Reader = Callable[[bytes, str, Collection[str]], pd.DataFrame]


def read_file(location: object, hints: Collection[str] = ()) -> pd.DataFrame:
    """`hints` are names of columns that the user expects, which help to find the header."""
    file = File(str(location))
    return parsed(file.content(), file.name, file.origin, hints)


def parsed(content: bytes, name: PurePath, origin: str, hints: Collection[str]) -> pd.DataFrame:
    if content.startswith(OLD_EXCEL):
        raise SentishiftError(
            f"{origin}: is an .xls workbook, or has a password. Save it as .xlsx without one."
        )
    by_content = {PARQUET: _read_parquet, ZIP: _read_zip}.get(content[:4])
    reader = by_content or READERS.get(name.suffix.lower())
    if reader is None:
        raise SentishiftError(f"{origin}: unknown format. Save it as one of {', '.join(READERS)}.")
    if name.name.startswith("rt-polarity") and reader is _read_plain:
        reader = _of_research(research_formats.read_movie_snippets, "Reviews-5")
    try:
        return reader(content, origin, hints)
    except (*READ_ERRORS, NotImplementedError, pa.ArrowException) as error:
        raise unreadable(origin, error) from error


def joined(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Parts of one table, by their origins."""
    parts = {origin: frame for origin, frame in frames.items() if len(frame)} or frames
    (origin, first), *others = parts.items()
    if not others:
        return first
    for other, frame in others:
        ours, theirs = set(first.columns), set(frame.columns)
        if not (ours <= theirs or theirs <= ours) or frame.columns.has_duplicates:
            raise SentishiftError(
                f"{other}: has other columns than {origin}, so the two are not one table. Give "
                "them the same header, or name each file on its own."
            )
    is_alike = all(frame.dtypes.equals(first.dtypes) for _, frame in others)
    # As objects, or a column of long ids with a gap would turn into floats.
    same = [frame if is_alike else frame.astype(object) for frame in parts.values()]
    whole = pd.concat(same, ignore_index=True)
    whole.attrs = first.attrs | {"files": list(frames)}
    return whole


def _read_zip(content: bytes, origin: str, hints: Collection[str]) -> pd.DataFrame:
    archive = open_zip(content, origin)
    if "xl/workbook.xml" in archive.namelist():
        return read_workbook(content, origin, hints)
    frames = {}
    for name in sorted(archive.namelist()):
        if holds_data(name, READERS.keys() - {".zip"}):
            member, inner = f"{origin} [{name}]", archive.read(name)
            if "[" in origin and origin.endswith("]"):
                raise SentishiftError(f"{origin}: is an archive in an archive. Unpack it first.")
            frames[member] = parsed(
                unpacked(inner, member), plain_name(PurePath(name)), member, hints
            )
    if not frames:
        raise SentishiftError(f"{origin}: holds no file of reviews. Save it as .csv or .xlsx.")
    return joined(frames)


def _read_plain(content: bytes, origin: str, hints: Collection[str]) -> pd.DataFrame:
    lines = content[:2000].removeprefix(b"\xef\xbb\xbf").split(b"\n")
    if content.strip() and all(
        re.match(rb"[01] [^\t]*$|\s*$", line) for line in lines[:-1] or lines
    ):
        return _of_research(research_formats.read_reviews5, "Reviews-5")(content, origin, hints)
    return read_delimited(content, origin, hints, may_be_lines=True)


def _read_parquet(content: bytes, origin: str, _: Collection[str]) -> pd.DataFrame:
    return next(parquet_frames(pa.BufferReader(content), len(content), origin))


def parquet_frames(
    stream: IO[bytes], size: int, origin: str, rows: float = math.inf
) -> Iterator[pd.DataFrame]:
    """Of about so many rows each. The last may be empty."""
    file = pq.ParquetFile(stream, buffer_size=PARQUET_BUFFER_BYTES, pre_buffer=False)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    check_ratio(sum(group.total_byte_size for group in groups), size, origin)

    def frame_of(batches: list[pa.RecordBatch]) -> pd.DataFrame:
        table = pa.Table.from_batches(batches, file.schema_arrow)
        table.validate(full=True)
        frame = table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
        frame.attrs = {"format": "Parquet"}
        return frame

    # A few rows at a time, since one stored value may stand for millions of cells.
    batches, held = [], 0
    for batch in file.iter_batches(PARQUET_BATCH_ROWS, use_threads=False):
        batches.append(batch)
        held += batch.get_total_buffer_size()
        check_size(held, size, origin)
        if len(batches) * PARQUET_BATCH_ROWS >= rows:
            yield frame_of(batches)
            batches, held = [], 0
    yield frame_of(batches)


def _of_research(read: Callable[[bytes, Any], pd.DataFrame], name: str) -> Reader:
    def reader(content: bytes, origin: str, _: Collection[str]) -> pd.DataFrame:
        frame = read(content, origin)
        frame.attrs = {"format": name}
        return frame

    return reader


READERS: dict[str, Reader] = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], read_delimited),
    ".txt": _read_plain,
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json),
    ".parquet": _read_parquet,
    **dict.fromkeys([".xlsx", ".xlsm", ".zip"], _read_zip),
    **dict.fromkeys(
        [".svmlight", ".libsvm"], _of_research(research_formats.read_svmlight, "svmlight")
    ),
    ".review": _of_research(research_formats.read_review_file, "Blitzer or Webis"),
}
