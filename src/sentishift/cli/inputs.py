"""What the commands that take MODEL and FILE start with."""

from dataclasses import dataclass
from typing import Any

import sentishift
from sentishift.config.data import Columns
from sentishift.data.sheet import Sheet
from sentishift.model import Model
from sentishift.parsing import parse
from sentishift.presets import merged


@dataclass(frozen=True, eq=False)
class Inputs:
    model: Model
    sheet: Sheet
    texts: list[str]
    columns: Columns
    """What the user gave, over what the model was trained with."""


def open_model(location: str, given: dict[str, Any]) -> tuple[Model, Columns]:
    model = sentishift.load(location)
    stored = model.checkpoint.settings
    trained: dict[str, Any] = {
        key: stored[key] for key in ("text_column", "labels") if key in stored
    }
    return model, parse(Columns, merged(trained, given), origin="sentishift")


def open_inputs(location: str, file: str, given: dict[str, Any]) -> Inputs:
    model, columns = open_model(location, given)
    sheet = Sheet.read(file, hints=columns.hints)
    texts = sheet.texts_at(model.text_places(sheet, given.get("text_column")))
    return Inputs(model, sheet, texts, columns)
