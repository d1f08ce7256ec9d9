"""Labels for target rows, which the user hands over to be learnt from."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from sentishift.config.data import Columns
from sentishift.data.labels import match_classes
from sentishift.data.overlap import comparable
from sentishift.data.records import Sources
from sentishift.data.sheet import Sheet
from sentishift.errors import SentishiftError


def handed_rows(
    sheets: Sequence[Sheet],
    targets: Mapping[str, list[str]],
    classes: list[str],
    columns: Columns,
    strict: bool = True,
) -> dict[str, Sources]:
    """For each target, the labelled rows that stand in it, or in a file of its name.

    A lone target gets them all. Unless `strict`, rows of no target are left out.
    """
    known = {name: set(comparable(texts)) for name, texts in targets.items()}
    rows: dict[str, dict[bytes, tuple[str, int]]] = {name: {} for name in targets}
    for sheet in sheets:
        codes, domains = sheet.domains(columns.domain_column)
        strays = 0
        for place, text, key, label in _labelled(sheet, classes, columns):
            owners = [name for name in targets if key in known[name] or len(targets) == 1]
            owners = owners or [name for name in targets if name == domains[codes[place - 1]]]
            strays += not owners
            if strays and strict:
                raise SentishiftError(
                    f"{sheet.origin}, row {place}: this text stands in none of the targets. Add "
                    "it to its target's file, or give this file its target's name."
                )
            for name in owners:
                rows[name][key] = (text, classes.index(label))
        if strays:
            logging.getLogger(__name__).warning(
                "%s: %d rows stand in no target and are left out. To use them, give the file its "
                "target's name.", sheet.origin, strays,
            )  # fmt: skip
    nobody = Sources([], np.zeros(0, dtype=np.int64), [], classes)
    return {
        name: replace(
            nobody,
            texts=[text for text, _ in found.values()],
            labels=np.array([label for _, label in found.values()], dtype=np.int64),
            domains=[name] * len(found),
        )
        for name, found in rows.items()
        if found
    }


def _labelled(
    sheet: Sheet, classes: list[str], columns: Columns
) -> list[tuple[int, str, bytes, str]]:
    texts = sheet.column("text", columns.text_column)
    # `suggest-labels` calls its column `label`, whatever the sources call theirs.
    is_filled = any(sheet.find("label", "label") and map(str.strip, sheet.column("label", "label")))
    named = columns.label_column if sheet.find("label", columns.label_column) else None
    labels = match_classes(
        sheet.column("label", "label" if is_filled else named), classes, columns.labels
    )
    rows = [
        (place, text, key, label)
        for place, (text, key, label) in enumerate(
            zip(texts, comparable(texts), labels, strict=True), start=1
        )
        if label is not None and text.strip()
    ]
    choices = ", ".join(classes)
    if not rows:
        raise SentishiftError(f"{sheet.origin}: no row has a label yet. Fill in one of {choices}.")
    for place, _, _, label in rows:
        if label not in classes:
            raise SentishiftError(
                f"{sheet.origin}, row {place}: the sources have no class {label[:30]!r}. Write "
                f"one of {choices}, or leave the cell empty."
            )
    return rows
