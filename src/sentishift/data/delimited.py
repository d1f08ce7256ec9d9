"""CSV and its kin: finds the dialect from the first rows, then reads strictly."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from sentishift.data.label_values import could_be_a_label
from sentishift.data.layout import ROWS_LOOKED_AT, Layout, as_frame, filled, find_layout
from sentishift.data.limits import MAX_FIELD_CHARACTERS, check_width, too_long
from sentishift.data.regular_csv import regular_columns
from sentishift.data.text import decode, encoding_of
from sentishift.errors import SentishiftError

NO_SEPARATOR = "\x1f"
SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", NO_SEPARATOR: "none"}
LEAST_REGULARITY, NEARLY_REGULAR = 0.6, 0.95
PREVIEW_CHARACTERS = 2**18
REMEDY = "Quote any text that holds a separator, a line break or a (doubled) quotation mark."


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    backslashes: bool = False
    spaced: bool = False

    def reader(self, lines: Iterator[str], strict: bool) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            escapechar="\\" if self.backslashes else None,
            skipinitialspace=self.spaced,
            strict=strict,
        )


@dataclass(frozen=True)
class Preview:
    dialect: Dialect
    rows: list[list[str]]
    lines_before: list[int]
    layout: Layout

    @property
    def width(self) -> int:
        return len(self.rows[self.layout.start]) if self.layout.start < len(self.rows) else 0

    @property
    def rank(self) -> float:
        """A header with known names settles it; else rows of equal width do."""
        body = [row for row in self.rows[self.layout.start :] if filled(row)]
        is_named = self.layout.is_named
        if self.dialect.separator == NO_SEPARATOR:
            return NEARLY_REGULAR if is_named else LEAST_REGULARITY
        if self.width < 2:
            return 0
        regularity = Counter(map(len, body))[self.width] / len(body)
        if is_named and not self.dialect.quoted:
            return 1
        if is_named:
            return (
                1 + regularity if regularity >= LEAST_REGULARITY or not self.layout.start else 0.8
            )
        if any(all(could_be_a_label(row[end]) for row in body[1:] or body) for end in (0, -1)):
            return max(regularity, 0.7)
        # In prose, a space follows the comma.
        later = [cell for row in body for cell in row[1:] if cell]
        return 0 if 2 * sum(cell[0] == " " for cell in later) > len(later) else regularity


def read_delimited(
    content: bytes, origin: str, hints: Collection[str], may_be_lines: bool = False
) -> pd.DataFrame:
    """With `may_be_lines`, one column without a known name is a review on each line, as it is."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD_CHARACTERS))
    encoding = encoding_of(content, origin)

    def lines() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding, newline="")

    try:
        preview = _best_preview(lines().read(PREVIEW_CHARACTERS), hints)
        check_width(preview.width, origin)
        if may_be_lines and preview.width == 1 and not preview.layout.is_named:
            preview = replace(preview, layout=Layout(0, has_header=False))
            texts = [line.rstrip("\r\n") for line in lines() if line.strip()]
            frame = as_frame(None, [texts])
        else:
            frame = _read_regular(content, encoding, preview)
        if frame is None:
            frame = _read_in_any_quoting(lines, preview, origin)
    except UnicodeDecodeError:
        decode(content, origin, encoding)  # Names the line.
        raise
    frame.attrs = {
        "format": "delimited text",
        "encoding": encoding,
        "separator": SEPARATORS[preview.dialect.separator],
        **preview.layout.form(preview.rows),
    }
    return frame


def _best_preview(start: str, hints: Collection[str]) -> Preview:
    declared = re.match(r'"?sep=([\t;,|])"?[\r\n]', start)  # Excel's own hint.
    dialects = [Dialect(each) for each in (declared[1] if declared else SEPARATORS)]
    dialects += [replace(each, quoted=False) for each in dialects if each.separator == "\t"]
    # Of equals the first wins, and one column is the safest reading.
    dialects.sort(key=lambda each: (each.separator != NO_SEPARATOR, each.separator != "\t"))
    previews = (_preview(start, each, hints, bool(declared)) for each in dialects)
    best = max(previews, key=lambda each: each.rank)
    header = best.rows[best.layout.start][1:] if best.width else []
    if header and all(cell.startswith(" ") for cell in header):
        return _preview(start, replace(best.dialect, spaced=True), hints, bool(declared))
    return best


def _preview(start: str, dialect: Dialect, hints: Collection[str], skip_first: bool) -> Preview:
    reader = dialect.reader(io.StringIO(start, newline=""), strict=False)
    rows: list[list[str]] = []
    lines_before = [0]
    for row in islice(reader, ROWS_LOOKED_AT):
        rows.append([] if skip_first and not rows else row)
        lines_before.append(reader.line_num)
    return Preview(dialect, rows, lines_before, find_layout(rows, hints))


def _read_regular(content: bytes, encoding: str, preview: Preview) -> pd.DataFrame | None:
    layout, separator = preview.layout, preview.dialect.separator
    if preview.dialect != Dialect(separator) or not preview.width:
        return None
    body = content if encoding in ("ascii", "utf-8") else content.decode(encoding).encode()
    title = re.match(rb"(?:[^\r\n]*(?:\r\n?|\n)){%d}" % preview.lines_before[layout.start], body)
    first = preview.rows[layout.start]
    columns = title and regular_columns(body[title.end() :], separator, first, layout.has_header)
    # A tab inside a cell may mean that the quotation marks were text.
    if not columns or (
        separator == "\t"
        and any(pc.any(pc.match_substring(each, "\t")).as_py() for each in columns)
    ):
        return None
    return as_frame(
        first if layout.has_header else None,
        [pd.arrays.ArrowExtensionArray(each) for each in columns],
    )


def _read_in_any_quoting(lines: Any, preview: Preview, origin: str) -> pd.DataFrame:
    usual = replace(preview.dialect, quoted=True)
    plain = replace(usual, quoted=False)
    # Plain TSV and plain lines have no quoting, and a review may open with a quotation mark. Read
    # as quoting, that either fails or swallows the following rows, tabs and all.
    may_be_plain = usual.separator in ("\t", NO_SEPARATOR)
    try:
        frame = _read(lines(), preview, usual, origin)
    except SentishiftError:
        with suppress(SentishiftError):
            if any('\\"' in line for line in lines()):
                return _read(lines(), preview, replace(usual, backslashes=True), origin)
        if may_be_plain:
            return _read(lines(), preview, plain, origin)
        raise
    if may_be_plain and any("\t" in "".join(cells.tolist()) for _, cells in frame.items()):
        with suppress(SentishiftError):
            return _read(lines(), preview, plain, origin, pad=False)
    return frame


def _read(
    lines: Iterator[str], preview: Preview, dialect: Dialect, origin: str, pad: bool = True
) -> pd.DataFrame:
    skipped = preview.lines_before[preview.layout.start]
    reader = dialect.reader(islice(lines, skipped, None), strict=True)
    # One flat list: a million small ones would keep the garbage collector busy.
    cells: list[str] = []
    line = short_end = short_width = 0
    try:
        first: list[str] = next(reader, [])
        below = preview.rows[preview.layout.start + 1 :]
        # R leaves the header of the row names out.
        if len(below) > 1 and all(
            len(row) == len(first) + 1
            and row[0].isdecimal()
            and row[-1]
            and not any(cell.startswith(" ") for cell in row)
            for row in below
        ):
            first = ["", *first]
        header, width, line = (
            first if preview.layout.has_header else None,
            len(first),
            reader.line_num,
        )
        cells += [] if header else first
        blank_from = None
        for row in reader:
            if len(row) == width and (row[0].strip() or filled(row)):
                # Files that were joined repeat their header, perhaps after a byte order mark.
                if width == 1 or [row[0].strip('\ufeff"'), *row[1:]] != header:
                    cells += row
                blank_from = None
            elif width == 1 and len(row) <= 1:
                # How a spreadsheet saves an empty cell of its only column.
                blank_from = None if row else len(cells) if blank_from is None else blank_from
                cells += row or [""]
            elif filled(row):
                is_broken = short_end == line and short_width + len(row) - 1 == width
                is_broken = is_broken and not row[0].isdecimal()  # An id starts a row of its own.
                if filled(row[width:]) or (len(row) < width and (is_broken or not pad)):
                    raise csv.Error(f"{len(row)} fields, but the first row has {width}")
                cells += row[:width] + [""] * (width - len(row))
                short_end, short_width = reader.line_num, len(row) if len(row) < width else -width
            line = reader.line_num
    except csv.Error as error:
        place = f"{origin}, line {skipped + line + 1}"
        if "field limit" in str(error):
            raise too_long(place) from error
        raise SentishiftError(f"{place}: {error}. {REMEDY}") from error
    return as_frame(header, [cells[place:blank_from:width] for place in range(width)])
