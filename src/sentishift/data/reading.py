"""Reads a file into a frame, every cell as the user wrote it."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sentishift.errors import SentishiftError, one_line

MAX_FIELD_CHARACTERS = 2**24
DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}


def read_file(path: Path) -> pd.DataFrame:
    if not path.is_file():
        problem = "is a folder" if path.is_dir() else "no such file"
        raise SentishiftError(f"{path}: {problem}. Give the path of a file of reviews.")
    reader = READERS.get(plain_name(path).suffix.lower())
    if reader is None:
        raise SentishiftError(f"{path}: unknown format. Save it as one of {', '.join(READERS)}.")
    try:
        content = DECOMPRESSORS.get(path.suffix.lower(), bytes)(path.read_bytes())
        return reader(content, path)
    except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error, pa.ArrowException) as error:
        raise SentishiftError(
            f"{path}: cannot be read ({one_line(error)}). Check the file, or export it again."
        ) from error


def plain_name(path: Path) -> Path:
    """The path without its compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in DECOMPRESSORS else path


def _decode(content: bytes, path: Path, encoding: str = "utf-8-sig") -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SentishiftError(
            f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8 ('CSV UTF-8' in Excel)."
        ) from error


def _read_delimited(content: bytes, path: Path, separators: str) -> pd.DataFrame:
    text = _decode(content, path)
    separator = max(separators, key=io.StringIO(text.lstrip(), newline="").readline().count)
    parse = partial(_parse_delimited, text, path, separator)
    if separator != "\t":
        return parse(quoted=True)
    # Plain TSV has no quoting, and a review may open with a quotation mark. Read as quoting, that
    # either fails or swallows the following rows, tabs and all.
    try:
        frame = parse(quoted=True)
    except SentishiftError:
        return parse(quoted=False)
    if any("\t" in cell for cell in frame.to_numpy().flat):
        with suppress(SentishiftError):
            return parse(quoted=False)
    return frame


def _parse_delimited(text: str, path: Path, separator: str, quoted: bool) -> pd.DataFrame:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD_CHARACTERS))
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
    )
    rows, line = [], 1
    try:
        header = next((row for row in reader if any(row)), [])
        width, line = len(header), reader.line_num + 1
        for row in reader:
            if len(row) == width:
                rows.append(row)
            elif width == 1 and not row:
                rows.append([""])  # How a spreadsheet saves an empty cell of its only column.
            elif len(row) > width and not any(row[width:]):
                rows.append(row[:width])
            elif any(cell.strip() for cell in row):
                raise csv.Error(f"{len(row)} fields, but the header has {width}")
            line = reader.line_num + 1
    except csv.Error as error:
        raise SentishiftError(
            f"{path}, line {line}: {error}. Start the file with its header, and quote any text "
            "that holds a separator, a line break or a (doubled) quotation mark."
        ) from error
    return pd.DataFrame(rows, columns=header, dtype=object)


def _numbered_lines(text: str) -> list[tuple[int, str]]:
    # Not `splitlines`, which also breaks at U+0085 and U+2028 inside reviews.
    lines = enumerate(io.StringIO(text, newline=None), start=1)
    return [(number, line) for number, line in lines if line.strip()]


def _read_json_lines(content: bytes, path: Path) -> pd.DataFrame:
    records = []
    for number, line in _numbered_lines(_decode(content, path)):
        try:
            record = json.loads(line)
            if "\\ud" in line.lower():
                # An export that cuts a review inside an emoji leaves half a surrogate pair.
                record = json.loads(json.dumps(record, ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise SentishiftError(
                f"{path}, line {number}: not a JSON object. Write one whole object on each line."
            )
        records.append(record)
    return pd.DataFrame(records, dtype=object)


def _read_parquet(content: bytes, path: Path) -> pd.DataFrame:
    table = pq.ParquetFile(pa.BufferReader(content)).read()
    return table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)


def _read_reviews5(content: bytes, path: Path) -> pd.DataFrame:
    encoding = "cp1252" if path.name.startswith("rt-polarity") else "utf-8-sig"
    rows = []
    for number, line in _numbered_lines(_decode(content, path, encoding)):
        if not line.startswith(("0 ", "1 ")):
            raise SentishiftError(
                f"{path}, line {number}: a .txt file is read as Reviews-5 (0 or 1, a space, the "
                "text). Save other data as .csv or .tsv with a header."
            )
        rows.append((line[2:].strip(), line[0]))
    return pd.DataFrame(rows, columns=["text", "label"], dtype=object)


READERS: dict[str, Callable[[bytes, Path], pd.DataFrame]] = {
    ".csv": partial(_read_delimited, separators=",;\t"),
    ".tsv": partial(_read_delimited, separators="\t,;"),
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".parquet": _read_parquet,
    ".txt": _read_reviews5,
}
