"""Turns sheets into one task for each target: its rows, and the sources left after overlap."""

import glob
import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sentishift.config.data import Columns, SourceFile, TargetFile
from sentishift.config.runs import RunConfig
from sentishift.data.labels import match_classes
from sentishift.data.pool import Pool, sha256_of
from sentishift.data.records import Sources, Target
from sentishift.data.sheet import Sheet, safe_name
from sentishift.data.unpacking import plain_name
from sentishift.errors import SentishiftError


@dataclass(frozen=True, eq=False)
class TargetSheets:
    adaptation: Sheet
    test: Sheet | None = None

    @property
    def sheets(self) -> list[Sheet]:
        return [self.adaptation, self.test] if self.test else [self.adaptation]


@dataclass(frozen=True, eq=False)
class Task:
    sources: Sources
    target: Target
    target_labels: list[str | None]
    """For evaluation alone."""
    facts: dict[str, Any]
    """Row counts and hashes, for the record."""
    handed: Sources | None = None
    """Rows of the target whose labels the user handed over to be learnt from."""
    reference: Sources | None = None
    """Those handed over only to judge a new version by."""


def read_sources(files: Iterable[SourceFile], columns: Columns) -> list[Sheet]:
    return named_apart(
        [sheet for file in files for sheet in Sheet.read_apart(file.path, file.name, columns.hints)]
    )


def read_inputs(config: RunConfig) -> tuple[list[Sheet], dict[str, TargetSheets]]:
    sources = read_sources(config.sources, config.columns)
    targets = read_targets(config.targets, config.columns)
    sheets = [*sources, *(target.adaptation for target in targets.values())]
    wanted = config.domain_column
    if wanted and not any(sheet.find("domain", wanted) for sheet in sheets):
        raise SentishiftError(f"No file has the column '{wanted}'. Correct the domain column.")
    return sources, targets


def domain_names(sources: Sequence[Sheet], columns: Columns) -> list[str]:
    """Of sources that are to be held out in turn."""
    pool = Pool.of(sources, columns)
    names = [pool.domain_names[number] for number in np.unique(pool.domains[pool.usable])]
    if len(names) < 2:
        raise SentishiftError(
            f"{sources[0].origin}: is the only source, so none is left when it is held out. Give "
            "--source twice, or split the file with --domain-column."
        )
    return names


def holding_out(
    sources: Sequence[Sheet], domain: str, domain_column: str | None
) -> tuple[list[Sheet], TargetSheets]:
    parts = [part for sheet in sources for part in sheet.split(domain_column)]
    own = [part for part in parts if part.name == domain]
    target = replace(own[0], frame=pd.concat([part.frame for part in own], ignore_index=True))
    return [part for part in parts if part.name != domain], TargetSheets(target)


def named_apart(sheets: list[Sheet]) -> list[Sheet]:
    """`de/train.csv` and `fr/train.csv` are two domains: `de-train` and `fr-train`."""
    paths = {Path(sheet.origin).absolute() for sheet in sheets}
    stems = Counter(plain_name(path).stem for path in paths)
    return [
        replace(sheet, name=safe_name(f"{Path(sheet.origin).absolute().parent.name}-{sheet.name}"))
        if stems[sheet.name] > 1
        else sheet
        for sheet in sheets
    ]


def read_targets(files: Iterable[TargetFile], columns: Columns) -> dict[str, TargetSheets]:
    targets: dict[str, TargetSheets] = {}
    for file in files:
        # A glob's files are targets of their own, as if the shell had expanded it.
        is_one = file.name or file.test_path or not glob.has_magic(file.path)
        read = (
            [Sheet.read(file.path, file.name, columns.hints)]
            if is_one
            else Sheet.read_apart(file.path, None, columns.hints)
        )
        sheets = [part for sheet in read for part in sheet.split(columns.domain_column)]
        tests = {}
        if file.test_path:
            test = Sheet.read(file.test_path, sheets[0].name, columns.hints)
            if len(sheets) > 1:
                test.column("domain", columns.domain_column)  # Its rows must say where they belong.
            tests = {sheet.name: sheet for sheet in test.split(columns.domain_column)}
        for sheet in sheets:
            # Folded, since each name becomes a folder, and some file systems ignore case.
            if sheet.name.casefold() in map(str.casefold, targets):
                raise SentishiftError(
                    f"{sheet.origin}: two targets are named '{sheet.name}'. Rename one."
                )
            targets[sheet.name] = TargetSheets(sheet, tests.pop(sheet.name, None))
        if tests:
            raise SentishiftError(
                f"{file.test_path}: the domain '{next(iter(tests))}' is not in {file.path}. "
                "Remove its rows, or add some there."
            )
    return targets


def make_tasks(
    source_sheets: Sequence[Sheet],
    targets: Mapping[str, TargetSheets],
    columns: Columns,
    drop_overlap: bool = True,
) -> dict[str, Task]:
    """Overlap is kept only to repeat a published benchmark."""
    pool = Pool.of(source_sheets, columns)
    groups: dict[bytes, tuple[str, Sources, str]] = {}
    tasks = {}
    for name, sheets in targets.items():
        texts, labels, held_out = _target_rows(sheets, columns)
        overlap = pool.overlapping(texts) if drop_overlap else np.zeros_like(pool.usable)
        if overlap.tobytes() not in groups:
            kept = _with_every_class(pool.where(pool.usable & ~overlap), sheets.adaptation.origin)
            groups[overlap.tobytes()] = (str(len(groups)), kept.sources(), kept.sha256())
        group, sources, digest = groups[overlap.tobytes()]
        facts = {
            "source_rows": len(sources.texts),
            "source_rows_skipped": int((~pool.usable).sum()),
            "source_rows_overlapping": int(overlap.sum()),
            "target_rows": len(texts),
            "target_rows_skipped": sum(len(sheet.frame) for sheet in sheets.sheets) - len(texts),
            "sources_sha256": digest,
            "target_sha256": sha256_of(
                pa.chunked_array([texts], pa.large_string()), bytes(held_out)
            ),
        }
        is_rated = any(sheet.has_ratings(columns.label_column) for sheet in sheets.sheets)
        known = match_classes(labels, sources.classes, columns.labels, is_rated)
        tasks[name] = Task(sources, Target(texts, np.array(held_out), group), known, facts)
    return tasks


def _target_rows(target: TargetSheets, columns: Columns) -> tuple[list[str], list[str], list[bool]]:
    texts: list[str] = []
    labels: list[str] = []
    held_out: list[bool] = []
    for sheet in target.sheets:
        cells = sheet.column("text", columns.text_column)
        has_text = [bool(cell.strip()) for cell in cells]
        if not any(has_text):
            raise SentishiftError(f"{sheet.origin}: the target is empty. Add rows with text.")
        texts += compress(cells, has_text)
        labels += compress(_optional_labels(sheet, columns), has_text)
        held_out += [sheet is target.test] * sum(has_text)
    return texts, labels, held_out


def _optional_labels(sheet: Sheet, columns: Columns) -> list[str]:
    """Nothing about a target's labels may keep it from getting its model."""
    try:
        if sheet.find("label", columns.label_column):
            return sheet.column("label", columns.label_column)
    except SentishiftError as error:
        logging.getLogger(__name__).warning("Accuracy is not measured. %s", error.message)
    return [""] * len(sheet.frame)


def _with_every_class(pool: Pool, target_origin: str) -> Pool:
    counts = np.bincount(pool.labels, minlength=len(pool.classes))
    if not counts.all():
        raise SentishiftError(
            f"{target_origin}: every source row of class '{pool.classes[counts.argmin()]}' "
            "also stands in this target, and such rows are dropped. Use sources that differ "
            "from the target."
        )
    return pool
