"""Writes a user's rows with their scores, in the format that the file's name asks for."""

import csv
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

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

Frames = Iterable[pd.DataFrame]
"""The parts of one table: at least one, and all with the same columns."""
Writer = Callable[[Frames, Path], None]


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


def write_file(frames: Frames, path: Path, inputs: Iterable[str]) -> None:
    check_output(path, inputs)
    with replacing(path) as scratch:
        try:
            WRITERS[path.suffix.lower()](frames, scratch)
        except (pa.ArrowException, UnfitError, OverflowError) as error:
            raise SentishiftError(
                f"{path}: these columns do not fit the format ({one_line(error)}). Try another."
            ) from error


class UnfitError(Exception):
    pass


def _as_plain_text(cell: str) -> str:
    """The apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if FORMULA_START.match(cell) and not SIGNED_NUMBER.fullmatch(cell) else cell


def _columns(frames: Frames) -> Iterator[list[tuple[list[str], bool]]]:
    """Each part's columns as text, the first under their names, and whether they are numbers."""
    for number, frame in enumerate(frames):
        yield [
            ([str(name)] * (number == 0) + as_texts(cells), pd.api.types.is_float_dtype(cells))
            for name, cells in frame.items()
        ]


def _write_delimited(frames: Frames, path: Path, separator: str) -> None:
    is_changed = False
    with path.open("w", encoding="utf-8", newline="") as file:
        for part in _columns(frames):
            columns = [cells for cells, _ in part]
            guarded = [list(map(_as_plain_text, column)) for column in columns]
            csv.writer(file, delimiter=separator).writerows(zip(*guarded, strict=True))
            is_changed |= guarded != columns
    if is_changed:
        logging.getLogger(__name__).warning(
            "Cells that a spreadsheet would run as formulas now start with an apostrophe. "
            "For an exact copy, have `sentishift predict` write .xlsx, .jsonl or .parquet."
        )


def _with_distinct_names(frame: pd.DataFrame) -> pd.DataFrame:
    if frame.columns.has_duplicates:
        raise UnfitError("two columns have one name")
    return frame


def _json_records(frames: Frames) -> Iterator[str]:
    for frame in map(_with_distinct_names, frames):
        for record in frame.astype(object).where(frame.notna(), None).to_dict("records"):
            yield json.dumps(record, ensure_ascii=False, default=str)


def _write_json_lines(frames: Frames, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{record}\n" for record in _json_records(frames))


def _write_json(frames: Frames, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("[")
        for number, record in enumerate(_json_records(frames)):
            file.write(f"{',' * bool(number)}\n{record}")
        file.write("\n]\n")


def _write_workbook(frames: Frames, path: Path) -> None:
    """Strings are stored as text, so none is run as a formula or loses its zeros."""
    import xlsxwriter

    try:
        with xlsxwriter.Workbook(path) as book:
            sheet, top = book.add_worksheet(), 0
            for part in _columns(frames):
                if (bottom := top + len(part[0][0])) > EXCEL_ROWS:
                    raise UnfitError(f"a sheet holds {EXCEL_ROWS:,} rows")
                for place, (cells, is_number) in enumerate(part):
                    for row, cell in enumerate(cells, top):
                        if row and cell and is_number:
                            sheet.write_number(row, place, float(cell))
                        elif cell and sheet.write_string(row, place, cell):
                            raise UnfitError(f"row {row} has a text too long for a cell")
                top = bottom
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error


def _write_parquet(frames: Frames, path: Path) -> None:
    """The parts wait on disk, since a column's type may show only in a later one."""
    with TemporaryFile(dir=path.parent) as spool:
        schemas, sizes = [], []
        for frame in map(_with_distinct_names, frames):
            # pandas cannot read its own metadata for some of Arrow's types.
            table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
            with pa.ipc.new_stream(buffer := pa.BufferOutputStream(), table.schema) as writer:
                writer.write_table(table)
            schemas.append(table.schema)
            sizes.append(spool.write(buffer.getvalue()))
        empty = pa.unify_schemas(schemas, promote_options="permissive").empty_table()
        spool.seek(0)
        with pq.ParquetWriter(path, empty.schema) as writer:
            for size in sizes:
                table = pa.ipc.open_stream(spool.read(size)).read_all()
                writer.write_table(pa.concat_tables([empty, table], promote_options="permissive"))


WRITERS: dict[str, Writer] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".jsonl": _write_json_lines,
    ".json": _write_json,
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
}
