"""A trained model: an encoder and a classifier, which together take raw text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import compress
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentishift.checkpoint import SETTINGS_FILE, Checkpoint
from sentishift.committee import Committee
from sentishift.data.sheet import Sheet, Wanted, as_texts
from sentishift.encoders import open_encoder
from sentishift.encoders.base import Encoder
from sentishift.errors import SentishiftError, one_line
from sentishift.scores import scores_frame
from sentishift.storage import replacing

if TYPE_CHECKING:
    from sentishift.config import FitConfig

Texts: TypeAlias = str | Iterable[Any] | pd.DataFrame | PathLike[str]


class Model:
    """Takes a string, a list, a Series, or a frame, dict, records or `Path` with a text column.

    An empty or missing text gets the prediction None and NaN probabilities.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self._committee = Committee.from_checkpoint(checkpoint.part("classifier"))

    @classmethod
    def assemble(cls, encoder: Checkpoint, classifier: Checkpoint, config: FitConfig) -> Self:
        settings = {
            "method": config.method.name,
            "text_column": config.columns.text_column,
            "labels": config.labels.model_dump(),
        }
        return cls(Checkpoint.join(settings, classifier=classifier, encoder=encoder))

    @property
    def classes_(self) -> NDArray[Any]:
        return np.array(self._committee.classes, dtype=object)

    @property
    def assessment(self) -> dict[str, Any] | None:
        """What training found of its target: shares, accuracy, verdict, candidates and sources."""
        found: dict[str, Any] | None = self.checkpoint.settings["classifier"].get("assessment")
        return found

    @cached_property
    def encoder(self) -> Encoder:
        return open_encoder(self.checkpoint.part("encoder"))

    def predict(self, texts: Texts) -> NDArray[Any]:
        return np.array(self.predict_frame(texts)["prediction"], dtype=object)

    def predict_proba(self, texts: Texts) -> NDArray[np.float64]:
        """One column for each of `classes_`."""
        cells = self._cells(texts)
        probabilities = np.full((len(cells), len(self.classes_)), np.nan)
        if rows := [row for row, cell in enumerate(cells) if cell.strip()]:
            kept = [cells[row] for row in rows]
            probabilities[rows] = self._committee.predict_proba(
                self.encoder.encode_texts(kept), kept
            )
        return probabilities

    def predict_frame(self, texts: Texts) -> pd.DataFrame:
        """The columns `prediction` and `p_<class>`, under the input's index if it has one."""
        scores = scores_frame(self.predict_proba(texts), self._committee.classes)
        if isinstance(texts, pd.Series | pd.DataFrame):
            scores.index = texts.index
        return scores

    def shares(self, texts: Texts, by: Iterable[Any] | None = None) -> dict[str, Any]:
        """Estimates the class shares of these texts afresh, and of each group that `by` names."""
        # Here, since predicting needs neither the optimiser nor the language models.
        from sentishift.trust.gauge import Gauge
        from sentishift.trust.later_files import shares_of

        if not self.assessment:
            raise SentishiftError(
                "This model was stored without a gauge of shares. Train it again."
            )
        cells = self._cells(texts)
        names = None if by is None else as_texts(pd.Series(list(by), dtype=object))
        if names is not None and len(names) != len(cells):
            raise SentishiftError(f"`by` has {len(names)} values. Give one for each of the texts.")
        has_text = [bool(cell.strip()) for cell in cells]
        if not (kept := list(compress(cells, has_text))):
            raise SentishiftError("No row has text, so there are no shares. Check the text column.")
        gauge = Gauge.from_checkpoint(self.checkpoint.part("classifier").part("gauge"))
        return shares_of(
            gauge,
            gauge.scores(self.encoder.encode_texts(kept)),
            kept,
            None if names is None else list(compress(names, has_text)),
            self.assessment["languages"]["sources"],
            self.checkpoint.settings["encoder"].get("multilingual", False),
        )

    def texts_of(self, sheet: Sheet, text_column: Wanted = None) -> list[str]:
        """Prefers `text_column`, then the columns that were named in training, then usual names."""
        if not text_column and (trained_on := self.checkpoint.settings["text_column"]):
            with suppress(SentishiftError):
                return sheet.column("text", trained_on)
        return sheet.column("text", text_column)

    def _cells(self, texts: Texts) -> list[str]:
        if isinstance(texts, PathLike):
            return self.texts_of(Sheet.read(fspath(texts)))
        frame = _as_frame(texts)
        if len(frame.columns) == 1:
            return as_texts(frame.iloc[:, 0])
        return self.texts_of(Sheet("frame", "The input", frame)) if len(frame) else []

    def save(self, folder: str | PathLike[str]) -> None:
        """Writes the model's two files, and leaves anything else in the folder alone."""
        for name, content in self.checkpoint.to_files().items():
            with replacing(Path(folder) / name) as scratch:
                scratch.write_bytes(content)

    @classmethod
    def read(cls, folder: Path, name: str | None = None) -> Self:
        """`name` is what errors call the model, if not its folder."""
        if not (folder / SETTINGS_FILE).is_file():
            raise SentishiftError(
                f"{name or folder}: no sentishift model here. Give a folder that holds "
                f"{SETTINGS_FILE}, or a URI such as models:/NAME@champion."
            )
        try:
            return cls(Checkpoint.from_files(lambda file: (folder / file).read_bytes()))
        except (OSError, ValueError) as error:
            raise SentishiftError(f"{name or folder}: cannot load: {one_line(error)}.") from error


def _as_frame(texts: str | Iterable[Any] | pd.DataFrame) -> pd.DataFrame:
    """MLflow's server hands requests over as frames, lists, arrays, or dicts of arrays."""
    if isinstance(texts, pd.DataFrame):
        return texts
    if isinstance(texts, Mapping):
        columns = {name: np.array(cells, dtype=object, ndmin=1) for name, cells in texts.items()}
        return pd.DataFrame(columns)
    rows = np.atleast_1d(texts).tolist() if isinstance(texts, np.ndarray) else texts
    return pd.DataFrame([rows] if isinstance(rows, str) else list(rows), dtype=object)
