"""Reads a file into a frame, every cell as the user wrote it."""

import csv
import io
import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sentishift.data.research_formats import read_review_file, read_reviews5, read_svmlight
from sentishift.data.text import content_of, decode, numbered_lines, plain_name, unreadable
from sentishift.errors import SentishiftError

MAX_FIELD_CHARACTERS = 2**24


def read_file(path: Path) -> pd.DataFrame:
    if not path.is_file():
        problem = "is a folder" if path.is_dir() else "no such file"
        raise SentishiftError(f"{path}: {problem}. Give the path of a file of reviews.")
    reader = READERS.get(plain_name(path).suffix.lower())
    if reader is None:
        raise SentishiftError(f"{path}: unknown format. Save it as one of {', '.join(READERS)}.")
    try:
        return reader(content_of(path), path)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise unreadable(path, error) from error


def _read_delimited(content: bytes, path: Path, separators: str) -> pd.DataFrame:
    text = decode(content, path)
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


def _read_json_lines(content: bytes, path: Path) -> pd.DataFrame:
    records = []
    for number, line in numbered_lines(decode(content, path)):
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


READERS: dict[str, Callable[[bytes, Path], pd.DataFrame]] = {
    ".csv": partial(_read_delimited, separators=",;\t"),
    ".tsv": partial(_read_delimited, separators="\t,;"),
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
    ".parquet": _read_parquet,
    ".txt": read_reviews5,
    ".svmlight": read_svmlight,
    ".libsvm": read_svmlight,
    ".review": read_review_file,
}
