"""A trained model: an encoder and a classifier, which together take raw text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentishift.checkpoint import SETTINGS_FILE, Checkpoint
from sentishift.classifier import Array
from sentishift.committee import Committee
from sentishift.data.sheet import Sheet, Wanted, as_texts
from sentishift.encoders import open_encoder
from sentishift.encoders.base import Encoder
from sentishift.errors import SentishiftError, one_line
from sentishift.progress import progress
from sentishift.scores import scores_frame
from sentishift.storage import replacing

if TYPE_CHECKING:
    from sentishift.config.fitting import FitConfig
    from sentishift.data.records import LatentRows, Latents
    from sentishift.trust.drift import Profile
    from sentishift.trust.gauge import Gauge

Texts: TypeAlias = str | Iterable[Any] | pd.DataFrame | PathLike[str] | None

ROWS_AT_ONCE = 20_000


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

    @cached_property
    def gauge(self) -> Gauge:
        from sentishift.trust.gauge import Gauge

        return Gauge.from_checkpoint(self.checkpoint.part("classifier").part("gauge"))

    @cached_property
    def profile(self) -> Profile | None:
        """Of the training target's text, which formats before 4 did not keep."""
        from sentishift.trust.drift import Profile

        stored = self.checkpoint.part("classifier")
        return (
            Profile.from_checkpoint(stored.part("profile"))
            if "profile" in stored.settings
            else None
        )

    @property
    def is_multilingual(self) -> bool:
        return bool(self.checkpoint.settings["encoder"].get("multilingual"))

    def predict(self, texts: Texts) -> NDArray[Any]:
        return np.array(self.predict_frame(texts)["prediction"], dtype=object)

    def predict_proba(self, texts: Texts) -> NDArray[np.float64]:
        """One column for each of `classes_`."""
        return self._read(self._cells(texts), None)[0]

    def predict_frame(self, texts: Texts) -> pd.DataFrame:
        """The columns `prediction` and `p_<class>`, under the input's index if it has one."""
        scores = scores_frame(self.predict_proba(texts), self._committee.classes)
        if isinstance(texts, pd.Series | pd.DataFrame):
            scores.index = texts.index
        return scores

    def shares(self, texts: Texts, by: Iterable[Any] | None = None) -> dict[str, Any]:
        """Estimates the class shares of these texts afresh, and of each group that `by` names."""
        # Here, since predicting needs neither the optimiser nor the language models.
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
        starts = range(0, len(kept), ROWS_AT_ONCE)
        latents = (self.encoder.encode_texts(kept[n : n + ROWS_AT_ONCE]) for n in starts)
        return shares_of(
            self.gauge,
            np.vstack([self.gauge.scores(each) for each in latents]),
            kept,
            None if names is None else list(compress(names, has_text)),
            self.assessment["languages"]["sources"],
            self.is_multilingual,
        )

    def scores_and_gauge(self, cells: list[str], stride: int) -> tuple[pd.DataFrame, Array | None]:
        """`predict_frame`'s result, and the gauge's scores of one text in `stride`."""
        probabilities, gauged = self._read(cells, stride if self.assessment else None)
        scores = scores_frame(probabilities, self._committee.classes)
        return scores, np.vstack(gauged) if gauged else None

    def _read(self, cells: list[str], stride: int | None) -> tuple[Array, list[Array]]:
        probabilities, gauged = np.full((len(cells), len(self.classes_)), np.nan), []
        with_text = [row for row, cell in enumerate(cells) if cell.strip()]
        for start in progress(range(0, len(with_text), ROWS_AT_ONCE), "Rows"):
            rows = with_text[start : start + ROWS_AT_ONCE]
            kept = [cells[row] for row in rows]
            needs_all = stride == 1 or not self._committee.student
            latents: LatentRows = (
                self.encoder.encode_texts(kept) if needs_all else _OnDemand(self, kept)
            )
            probabilities[rows] = self._committee.predict_proba(latents, kept)
            if stride:
                # At random, since files may alternate between products or classes.
                drawn = np.random.default_rng(0).permutation(len(kept))[::stride]
                gauged.append(self.gauge.scores(latents[np.sort(drawn)]))
        return probabilities, gauged

    def text_places(self, sheet: Sheet, text_column: Wanted = None) -> list[int]:
        """Prefers `text_column`, then the columns that were named in training, then usual names."""
        if not text_column and (trained_on := self.checkpoint.settings["text_column"]):
            with suppress(SentishiftError):
                return sheet.places("text", trained_on)
        return sheet.places("text", text_column)

    def _cells(self, texts: Texts) -> list[str]:
        if isinstance(texts, list) and all(type(text) is str and text.isascii() for text in texts):
            return texts
        if isinstance(texts, PathLike):
            sheet = Sheet.read(fspath(texts))
        else:
            sheet = Sheet("frame", "The input", as_frame(texts))
            if len(sheet.names) == 1:
                # An export may have cut a review inside an emoji.
                return [
                    each.encode(errors="replace").decode()
                    for each in as_texts(sheet.frame.iloc[:, 0])
                ]
            if not len(sheet.frame):
                return []
        return sheet.texts_at(self.text_places(sheet))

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


@dataclass(frozen=True)
class _OnDemand:
    """Encodes only the rows that are asked for."""

    model: Model
    texts: list[str]

    def __getitem__(self, rows: NDArray[np.int64]) -> Latents:
        return self.model.encoder.encode_texts([self.texts[row] for row in rows])


def as_frame(texts: str | Iterable[Any] | pd.DataFrame | None) -> pd.DataFrame:
    """MLflow's server hands requests over as frames, lists, arrays, or dicts of arrays."""
    if isinstance(texts, pd.DataFrame):
        return texts
    if isinstance(texts, Mapping):
        columns = {name: np.array(cells, dtype=object, ndmin=1) for name, cells in texts.items()}
        return pd.DataFrame(columns)
    rows = np.atleast_1d(texts).tolist() if isinstance(texts, np.ndarray) else texts
    return pd.DataFrame([rows] if isinstance(rows, str | None) else list(rows), dtype=object)
