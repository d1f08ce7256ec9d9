"""Turns sheets into one task for each target: its rows, and the sources left after overlap."""

import glob
import hashlib
import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentishift.config import Columns, RunConfig, SourceFile, TargetFile
from sentishift.data.labels import in_order, match_classes, source_classes
from sentishift.data.overlap import comparable
from sentishift.data.records import Sources, Target
from sentishift.data.sheet import Sheet, safe_name
from sentishift.data.unpacking import plain_name
from sentishift.errors import SentishiftError

MIN_ROWS_TO_JUDGE_LABELS = 20
MAX_CLASSES = 1000
CELLS_HASHED_AT_ONCE = 10_000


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
    names = list(dict.fromkeys(_pool(sources, columns)[0].domains))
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
    everything, skipped_sources = _pool(source_sheets, columns)
    normalised = comparable(everything.texts)
    groups: dict[bytes, tuple[str, Sources]] = {}
    tasks = {}
    for name, sheets in targets.items():
        texts, labels, held_out = _target_rows(sheets, columns)
        in_target = set(comparable(texts) if drop_overlap else [])
        keep = ~np.fromiter(map(in_target.__contains__, normalised), bool, len(normalised))
        if keep.tobytes() not in groups:
            kept = _without_overlap(everything, keep, sheets.adaptation.origin)
            groups[keep.tobytes()] = (str(len(groups)), kept)
        group, sources = groups[keep.tobytes()]
        facts = {
            "source_rows": len(sources.texts),
            "source_rows_skipped": skipped_sources,
            "source_rows_overlapping": int((~keep).sum()),
            "target_rows": len(texts),
            "target_rows_skipped": sum(len(sheet.frame) for sheet in sheets.sheets) - len(texts),
            "sources_sha256": _sha256(
                sources.texts, sources.labels, sources.domains, sources.classes
            ),
            "target_sha256": _sha256(texts, np.array(held_out)),
        }
        target = Target(texts, np.array(held_out), group)
        tasks[name] = Task(
            sources, target, match_classes(labels, sources.classes, columns.labels), facts
        )
    return tasks


def _pool(sheets: Sequence[Sheet], columns: Columns) -> tuple[Sources, int]:
    """All sources' rows that have both text and a class, and the number that do not."""
    files = {sheet.origin: _SourceCells.of(sheet, columns) for sheet in sheets}
    mappings = source_classes({key: file.labels for key, file in files.items()}, columns.labels)
    classes = in_order({name for each in mappings.values() for name in each.values() if name})
    index = {name: position for position, name in enumerate(classes)}
    texts: list[str] = []
    domains: list[str] = []
    labels = []
    for origin, file in files.items():
        names = [mappings[origin][label] for label in file.labels]
        numbers = np.array([index.get(name or "", -1) for name in names], np.int64)
        _check_classes(origin, numbers[file.codes])
        kept = numbers[file.codes] >= 0
        texts += compress(file.texts, kept.tolist())
        domains += compress(file.domains, kept.tolist())
        labels.append(numbers[file.codes][kept])
    if len(classes) < 2:
        raise SentishiftError(
            f"{', '.join(files)}: every label is '{classes[0]}'. Add rows of another class."
        )
    read = sum({sheet.origin: len(sheet.frame) for sheet in sheets}.values())
    return Sources(texts, np.concatenate(labels), domains, classes), read - len(texts)


@dataclass(frozen=True, eq=False)
class _SourceCells:
    """A source's rows that have text. `codes` index into its distinct `labels`."""

    texts: list[str]
    domains: list[str]
    codes: NDArray[np.int64]
    labels: list[str]

    @classmethod
    def of(cls, sheet: Sheet, columns: Columns) -> "_SourceCells":
        # On the whole sheet, since one domain's cells could point to another column.
        frame = pd.DataFrame(
            {
                "text": sheet.column("text", columns.text_column),
                "label": sheet.column("label", columns.label_column),
            },
            dtype=object,
        )
        has_text = np.fromiter(map(bool, map(str.strip, frame["text"].to_numpy())), bool)
        frame = frame.assign(domain=pd.Series(sheet.domains(columns.domain_column), dtype=object))
        kept = frame if has_text.all() else frame[has_text]
        codes, labels = pd.factorize(kept["label"])
        return cls(kept["text"].tolist(), kept["domain"].tolist(), codes, labels.tolist())


def _check_classes(origin: str, numbers: NDArray[np.int64]) -> None:
    counts = np.bincount(numbers[numbers >= 0])
    rows, distinct = counts.sum(), np.count_nonzero(counts)
    if not rows:
        raise SentishiftError(
            f"{origin}: no row has both a text and a label. Add some, or leave it out."
        )
    if distinct > MAX_CLASSES or (rows >= MIN_ROWS_TO_JUDGE_LABELS and distinct > 0.9 * rows):
        raise SentishiftError(
            f"{origin}: {rows} rows have {distinct} different labels. Name the column of classes "
            "with --label-column (label_column in YAML or Python)."
        )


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


def _without_overlap(sources: Sources, keep: NDArray[np.bool_], target_origin: str) -> Sources:
    labels = sources.labels[keep]
    counts = np.bincount(labels, minlength=len(sources.classes))
    if not counts.all():
        raise SentishiftError(
            f"{target_origin}: every source row of class '{sources.classes[counts.argmin()]}' "
            "also stands in this target, and such rows are dropped. Use sources that differ "
            "from the target."
        )
    return sources.where(keep)


def _sha256(*columns: list[str] | NDArray[Any]) -> str:
    digest = hashlib.sha256()
    for cells in columns:
        if isinstance(cells, np.ndarray):
            digest.update(cells.tobytes())
            continue
        for start in range(0, len(cells), CELLS_HASHED_AT_ONCE):
            digest.update("\0".join([*cells[start : start + CELLS_HASHED_AT_ONCE], ""]).encode())
    return digest.hexdigest()
