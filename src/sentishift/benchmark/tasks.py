"""The sources and the target of each benchmark's tasks."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from sentishift.data.ingest import TargetSheets
from sentishift.data.public import REVIEWS5_STEMS
from sentishift.data.sheet import Sheet

PRODUCTS = ("books", "dvd", "electronics", "kitchen")
LANGUAGES = ("en", "de", "fr", "jp")
SHIFT_ROWS = 2000
USUAL_POSITIVE_PERCENT = 75
STAR_CLASSES = {"1": "rated 1-2", "2": "rated 1-2", "4": "rated 4", "5": "rated 5"}
STAR_SOURCE_ROWS = {"rated 1-2": 240, "rated 4": 240, "rated 5": 240}
STAR_TARGET_ROWS = {"rated 1-2": 80, "rated 4": 240, "rated 5": 160}

Inputs = tuple[list[Sheet], TargetSheets]


class Tasks:
    """Reads each file once, however many tasks use it."""

    def __init__(self) -> None:
        self._read: Callable[..., Sheet] = cache(Sheet.read)

    def of(self, data: str, target: str) -> Inputs:
        makers = {
            "reviews5": self._reviews5,
            "blitzer-raw": self._blitzer_raw,
            "amazon": self._amazon,
            "webis": self._webis,
            "label-shift": self._label_shift,
            "three-classes": self._three_classes,
        }
        return makers[data](target)

    def _both_parts(self, domain: str, name: str | None = None) -> TargetSheets:
        return TargetSheets(self._read(f"{domain}/train", name), self._read(f"{domain}/test", name))

    def _reviews5(self, target: str) -> Inputs:
        sources = [
            self._read(f"reviews5:{each}/train") for each in REVIEWS5_STEMS if each != target
        ]
        return sources, self._both_parts(f"reviews5:{target}")

    def _blitzer_raw(self, target: str) -> Inputs:
        """The set has no split, so the seen rows are scored."""
        sources = [self._raw(each) for each in PRODUCTS if each != target]
        return sources, TargetSheets(self._raw(target))

    def _raw(self, product: str) -> Sheet:
        parts = [self._read(f"blitzer:{product}/{part}") for part in ("negative", "positive")]
        frame = pd.concat([part.frame for part in parts], ignore_index=True)
        return Sheet(product, f"blitzer:{product}", frame)

    def _amazon(self, target: str) -> Inputs:
        """The paper's training sizes are those of both files together."""
        others = [self._both_parts(f"amazon:{each}") for each in PRODUCTS if each != target]
        sources = [sheet for other in others for sheet in other.sheets]
        return sources, self._both_parts(f"amazon:{target}")

    def _webis(self, target: str) -> Inputs:
        language, _, product = target.partition("-")
        sources = [
            self._read(f"webis:{each}-{product}/train", each)
            for each in LANGUAGES
            if each != language
        ]
        return sources, self._both_parts(f"webis:{target}", language)

    def _label_shift(self, target: str) -> Inputs:
        """`books-dvd`, or `books-dvd-90` for a target that is 90% positive."""
        origin, destination, *percent = target.split("-")
        source, pool = (
            _shuffled(self._both_parts(f"amazon:{each}").sheets) for each in (origin, destination)
        )
        positive = SHIFT_ROWS * int(percent[0] if percent else USUAL_POSITIVE_PERCENT) // 100
        seen = {"-1": SHIFT_ROWS - positive, "1": positive}
        # The test rows are as many of the others as keep the same shares.
        spare = min(
            pool.frame["label"].eq(label).sum() / count - 1 for label, count in seen.items()
        )
        tested = {label: int(spare * count) for label, count in seen.items()}
        adaptation = _first(pool, seen)
        others = replace(pool, frame=pool.frame.drop(adaptation.frame.index))
        balanced = _first(source, dict.fromkeys(seen, SHIFT_ROWS // 2))
        return [balanced], TargetSheets(adaptation, _first(others, tested))

    def _three_classes(self, target: str) -> Inputs:
        """There are too few four-star reviews to hold any out, so the seen rows are scored."""
        source, pool = map(self._starred, target.split("-"))
        return [_first(source, STAR_SOURCE_ROWS)], TargetSheets(_first(pool, STAR_TARGET_ROWS))

    def _starred(self, product: str) -> Sheet:
        sheet = _shuffled([self._raw(product)])
        return replace(
            sheet, frame=sheet.frame.assign(label=sheet.frame["stars"].map(STAR_CLASSES))
        )


def _shuffled(sheets: list[Sheet]) -> Sheet:
    """Their distinct rows, in an order that no seed changes."""
    frame = pd.concat([sheet.frame for sheet in sheets], ignore_index=True)
    distinct = frame.drop_duplicates(frame.columns[0])
    return replace(sheets[0], frame=distinct.sample(frac=1, random_state=np.random.default_rng(0)))


def _first(sheet: Sheet, counts: Mapping[str, int]) -> Sheet:
    frame = sheet.frame
    turn = frame.groupby("label").cumcount()
    return replace(sheet, frame=frame[turn < frame["label"].map(counts)])
