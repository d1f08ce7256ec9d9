"""Arrow's parser, for the usual file whose rows and quoting are all in order."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv


def regular_columns(
    body: bytes, separator: str, first_row: Sequence[str], has_header: bool
) -> list[pa.ChunkedArray] | None:
    """Of UTF-8 that starts with `first_row`. None leaves the file to the slow, strict reader."""
    if len(first_row) < 2 or not is_quoted_properly(body, separator):
        return None
    names = list(map(str, range(len(first_row))))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ).slice(has_header)
    except pa.ArrowInvalid:
        return None
    is_blank = reduce(pc.and_, map(blank, table.columns))
    is_header = reduce(pc.and_, map(pc.equal, table.columns[1:], first_row[1:]))
    is_odd = pc.any(pc.or_(is_blank, is_header) if has_header else is_blank).as_py()
    return None if is_odd else list(table.columns)


def blank(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.or_(pc.equal(pc.binary_length(cells), 0), pc.utf8_is_space(cells))


def is_quoted_properly(body: bytes, separator: str) -> bool:
    """Arrow would let a quotation mark that never closes swallow the rows after it."""
    data = np.frombuffer(body, np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    # At the file's two ends, a quotation mark is its own neighbour.
    neighbours = data.take(np.append(quotes[::2] - 1, quotes[1::2] + 1), mode="clip")
    return len(quotes) % 2 == 0 and bool(
        np.isin(neighbours, list(f'"\r\n{separator}'.encode())).all()
    )
