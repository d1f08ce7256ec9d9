"""Writes a user's rows with their scores, in the format that the file's name asks for."""

import csv
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sentishift.data.locations import files_at, is_url
from sentishift.data.reading import READERS
from sentishift.data.sheet import as_texts
from sentishift.errors import SentishiftError, one_line
from sentishift.storage import replacing

FORMULA_START = re.compile(r"\s*[=+\-@]")
SIGNED_NUMBER = re.compile(r"\s*[+-]?[\d.,]*([eE][+-]?\d+)?%?\s*")
EXCEL_ROWS = 2**20

Writer = Callable[[pd.DataFrame, Path], None]


def with_scores(rows: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """If the user's columns have our names, ours become `prediction_2` and so on."""
    suffixes = ("" if number == 1 else f"_{number}" for number in count(1))
    suffix = next(each for each in suffixes if not set(scores.columns + each) & set(rows.columns))
    return pd.concat([rows, scores.add_suffix(suffix).set_axis(rows.index)], axis=1)


def check_output(path: Path, inputs: Iterable[str]) -> None:
    if path.suffix.lower() not in WRITERS:
        raise SentishiftError(f"{path}: unknown format. End the name in {', '.join(WRITERS)}.")
    local = (each.removeprefix("file://") for each in inputs)
    files = (
        Path(file.location)
        for each in local
        if not is_url(each)
        for file in files_at(each, READERS)
    )
    if path.exists() and any(file.exists() and path.samefile(file) for file in files):
        raise SentishiftError(f"{path}: is also an input, and is never overwritten. Rename one.")


def write_file(frame: pd.DataFrame, path: Path, inputs: Iterable[str]) -> None:
    check_output(path, inputs)
    with replacing(path) as scratch:
        try:
            WRITERS[path.suffix.lower()](frame, scratch)
        except (ValueError, TypeError, OverflowError) as error:
            raise SentishiftError(
                f"{path}: these columns do not fit the format ({one_line(error)}). Try another."
            ) from error


def _as_plain_text(cell: str) -> str:
    """The apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if FORMULA_START.match(cell) and not SIGNED_NUMBER.fullmatch(cell) else cell


def _write_delimited(frame: pd.DataFrame, path: Path, separator: str) -> None:
    columns = [[str(name), *as_texts(cells)] for name, cells in frame.items()]
    guarded = [list(map(_as_plain_text, column)) for column in columns]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(zip(*guarded, strict=True))
    if guarded != columns:
        logging.getLogger(__name__).warning(
            "Cells that a spreadsheet would run as formulas now start with an apostrophe. "
            "For an exact copy, have `sentishift predict` write .xlsx, .jsonl or .parquet."
        )


def _json_records(frame: pd.DataFrame) -> Iterator[str]:
    if frame.columns.has_duplicates:
        raise ValueError("two columns have one name")
    for record in frame.astype(object).where(frame.notna(), None).to_dict("records"):
        yield json.dumps(record, ensure_ascii=False, default=str)


def _write_json_lines(frame: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{record}\n" for record in _json_records(frame))


def _write_json(frame: pd.DataFrame, path: Path) -> None:
    records = ",\n".join(_json_records(frame))
    path.write_text(f"[\n{records}\n]\n", encoding="utf-8")


def _write_workbook(frame: pd.DataFrame, path: Path) -> None:
    """Strings are stored as text, so none is run as a formula or loses its zeros."""
    import xlsxwriter

    if len(frame) >= EXCEL_ROWS:
        raise ValueError(f"a sheet holds {EXCEL_ROWS:,} rows")
    try:
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for place, (name, cells) in enumerate(frame.items()):
                is_number = pd.api.types.is_float_dtype(cells)
                for row, cell in enumerate([str(name), *as_texts(cells)]):
                    if row and cell and is_number:
                        sheet.write_number(row, place, float(cell))
                    elif cell and sheet.write_string(row, place, cell):
                        raise ValueError(f"row {row} has a text too long for a cell")
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    # pandas cannot read its own metadata for some of Arrow's types.
    table = pa.Table.from_pandas(frame, preserve_index=False)
    pq.write_table(table.replace_schema_metadata(), path)


WRITERS: dict[str, Writer] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".jsonl": _write_json_lines,
    ".json": _write_json,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}
