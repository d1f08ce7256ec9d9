"""Excel's xlsx: the sheets that hold reviews, with each cell as it is shown."""

import datetime
import io
import re
import warnings
from collections.abc import Collection
from typing import Any

import pandas as pd

from sentishift.data import roles
from sentishift.data.layout import ROWS_LOOKED_AT, as_frame, filled, find_layout, sample_of
from sentishift.data.unpacking import unreadable
from sentishift.errors import SentishiftError


def read_workbook(content: bytes, origin: str, hints: Collection[str]) -> pd.DataFrame:
    frames = {name: _table(rows, hints) for name, rows in _grids(content, origin).items() if rows}
    # Sheets of notes or totals may stand beside the reviews.
    ranks = {name: _rank(frame, hints) for name, frame in frames.items()}
    best = max(ranks, key=ranks.__getitem__, default="")
    chosen = {
        name: frame
        for name, frame in frames.items()
        if ranks[name] == ranks[best]
        or (ranks[name][2] and frame.shape[1] == frames[best].shape[1] and len(frame))
    }
    if len({tuple(frame.columns) for frame in chosen.values()}) > 1:
        raise SentishiftError(
            f"{origin}: the sheets {', '.join(map(repr, chosen))} have different columns. Save the "
            "one that you mean as a file of its own."
        )
    if not chosen:
        return pd.DataFrame()
    whole = pd.concat(chosen.values(), ignore_index=True)
    whole.attrs = {"format": "xlsx", "sheets": list(chosen), **next(iter(chosen.values())).attrs}
    return whole


def _grids(content: bytes, origin: str) -> dict[str, list[list[str]]]:
    import openpyxl  # Here, since it is slow to load.

    try:
        # It warns of styles and extensions that it would lose in saving.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: _grid(sheet) for sheet in visible}
    except Exception as error:  # A damaged workbook can fail anywhere in the parser.
        raise unreadable(origin, error) from error


def _grid(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    rows = []
    for cells in sheet.iter_rows():
        row = ["" if cell.value is None else _shown(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
    while rows and not rows[-1]:
        rows.pop()
    return rows


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return re.sub("_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int | float) and float(value).is_integer():
        zeros = cell.number_format if re.fullmatch("0+", cell.number_format or "") else ""
        return str(int(value)).zfill(len(zeros))
    return str(value)


def _table(rows: list[list[str]], hints: Collection[str]) -> pd.DataFrame:
    width = max(map(len, rows))
    top = [row + [""] * (width - len(row)) for row in rows[:ROWS_LOOKED_AT]]
    layout = find_layout(top, hints)
    header = top[layout.start] if layout.has_header and layout.start < len(top) else None
    body = rows[layout.start + bool(header) :]
    if any(filled(row) > 1 for row in top[layout.start :]):
        body = [row for row in body if filled(row)]
    used = sorted({n for row in [header or [], *body] for n, cell in enumerate(row) if cell})
    columns = [[row[n] if n < len(row) else "" for row in body] for n in used]
    frame = as_frame([header[n] for n in used] if header else None, columns)
    frame.attrs = layout.form(top)
    return frame


def _rank(frame: pd.DataFrame, hints: Collection[str]) -> tuple[bool, bool, bool]:
    names = list(frame.columns)
    known = roles.TEXT_NAMES.union(map(roles.key, hints))
    texts = roles.candidates("text", names, lambda n: sample_of(frame.iloc[:, n].tolist()))
    is_named = frame.attrs["header"] and any(roles.key(name) in known for name in names)
    return len(frame) > 0, is_named, bool(texts) and len(names) > 1
