"""Settings from YAML, options or keywords, with one plain line for a mistake."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from sentishift.config.fields import Section
from sentishift.errors import SentishiftError, one_line

Settings = TypeVar("Settings", bound=BaseModel)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or one_line(error)
        raise SentishiftError(f"{place}: not readable as YAML ({problem}). Mend it.") from error
    if not isinstance(values, dict):
        raise SentishiftError(f"{path}: holds no settings. Add some; see docs/configuration.md.")
    return values


def parse(
    kind: type[Settings], values: Mapping[str, Any], origin: str, folder: Path = Path()
) -> Settings:
    """Relative paths among the values are taken from `folder`."""
    try:
        return kind.model_validate(values, context={"folder": folder})
    except ValidationError as error:
        raise SentishiftError(f"{origin}: {_first_problem(error)}") from None


def _kinds_of(section: type[Section]) -> list[type[Section]]:
    return [section, *(kind for child in section.__subclasses__() for kind in _kinds_of(child))]


def _first_problem(error: ValidationError) -> str:
    # A misspelt key is also a missing one, and the spelling is the cause.
    problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"'{key}' is missing. Add it."
    if problem["type"] != "extra_forbidden":
        return f"'{key or 'settings'}': {problem['msg'].removeprefix('Value error, ')}."
    spelling = str(problem["loc"][-1])
    known = {name for section in _kinds_of(Section) for name in section.model_fields}
    if spelling in known:
        return f"unknown key '{key}'. It belongs elsewhere; see docs/configuration.md."
    close = difflib.get_close_matches(spelling, known, n=1)
    remedy = f"Did you mean '{close[0]}'?" if close else "See docs/configuration.md."
    return f"unknown key '{key}'. {remedy}"
