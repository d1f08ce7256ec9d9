"""How a file was understood, for `sentishift inspect`."""

from collections import Counter
from typing import Any

import numpy as np

from sentishift.config.data import Columns
from sentishift.data import roles
from sentishift.data.features import FEATURES_COLUMN
from sentishift.data.label_values import tidy
from sentishift.data.labels import in_order, source_classes
from sentishift.data.regular_csv import blank
from sentishift.data.sheet import Sheet, factorised
from sentishift.errors import SentishiftError


def inspected(sheet: Sheet, columns: Columns) -> dict[str, Any]:
    """Reads the labels as `train` would read a source's. A file may have none."""
    wanted = columns.text_column or (FEATURES_COLUMN if sheet.has_features else None)
    places = sheet.places("text", wanted)
    has_text = ~blank(sheet.array("text", wanted)).to_numpy()
    notes: list[str] = []
    label_place: int | None
    try:
        (label_place,) = sheet.places("label", columns.label_column)
    except SentishiftError as error:
        if columns.label_column:
            raise
        label_place = None
        notes.append(f"As it is, it can be a target but no source. {error.message}")
    found: dict[str, Any] = {
        "rows": len(sheet.frame),
        **sheet.frame.attrs,
        "columns": sheet.names,
        "text_columns": [sheet.names[place] for place in places],
        "label_column": None if label_place is None else sheet.names[label_place],
        "labels": {},
        "label_mapping": {},
        "skipped": {"no_text": int((~has_text).sum())},
    }
    if label_place is not None:
        codes, distinct = factorised(sheet.array("label", columns.label_column).filter(has_text))
        cells = dict(zip(distinct, np.bincount(codes).tolist(), strict=True))
        ratings = [sheet.origin] * sheet.has_ratings(columns.label_column)
        mapping = source_classes({sheet.origin: cells}, columns.labels, ratings)[sheet.origin]
        counts: Counter[str | None] = Counter()
        for label, count in cells.items():
            counts[mapping[label]] += count
        missing = sum(count for label, count in cells.items() if not tidy(label))
        found["skipped"] |= {
            "no_label": missing,
            "middle_or_mapped_away": counts.pop(None, 0) - missing,
        }
        found["labels"] = {name: counts[name] for name in in_order([str(n) for n in counts])}
        found["label_mapping"] = {label: mapping[label] for label in in_order(cells) if label}
    if columns.domain_column:
        sheet.places("domain", columns.domain_column)
        found["domains"] = {
            part.name: len(part.frame) for part in sheet.split(columns.domain_column)
        }
    unused = [
        name
        for n, name in enumerate(sheet.names)
        if n not in places and roles.is_prose(sheet.sample(n))
    ]
    if unused:
        notes.append(
            f"{', '.join(map(repr, unused[:5]))} may be text too. Repeat --text-column to join."
        )
    return found | {"notes": notes}
