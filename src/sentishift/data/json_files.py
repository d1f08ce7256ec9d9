"""JSON and JSON Lines, whichever of the two the file's name says."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from sentishift.data import roles
from sentishift.data.limits import MAX_NESTING, check_width
from sentishift.data.text import decode, encoding_of
from sentishift.errors import SentishiftError

BETWEEN_VALUES = re.compile(r"[\s\x1e\ufeff]*")
SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def read_json(content: bytes, origin: str, hints: Collection[str]) -> pd.DataFrame:
    encoding = encoding_of(content, origin)
    text = decode(content, origin, encoding)
    values = list(_values(text, origin))
    records = _records(values[0][1], origin) if len(values) == 1 else _lines(values, text, origin)
    check_width(len({name for record in records for name in record}), origin)
    frame = pd.DataFrame(records, dtype=object)
    known = roles.TEXT_NAMES | set(map(roles.key, hints))
    if not any(roles.key(name) in known and _is_flat(cells) for name, cells in frame.items()):
        frame = pd.DataFrame([dict(_flattened(record)) for record in records], dtype=object)
    frame.attrs = {"format": "JSON" if len(values) == 1 else "JSON Lines", "encoding": encoding}
    return frame


def _values(text: str, origin: str) -> Iterator[tuple[int, Any]]:
    """Each with the place where it starts."""
    decoder, end = json.JSONDecoder(strict=False), 0
    while (start := BETWEEN_VALUES.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = decoder.raw_decode(text, start)
            if text.count("{", start, end) + text.count("[", start, end) > MAX_NESTING:
                _check_depth(value)
        except RecursionError as error:
            raise SentishiftError(
                f"{_place(origin, text, start)}: nested more than {MAX_NESTING} deep. Export one "
                "flat object for each review."
            ) from error
        except ValueError as error:
            raise SentishiftError(
                f"{_place(origin, text, getattr(error, 'pos', start))}: not JSON "
                f"({getattr(error, 'msg', 'a number is too long')}). Mend it, or export it again."
            ) from error
        if SURROGATE.search(text, start, end):
            # An export that cuts a review inside an emoji leaves half a surrogate pair.
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        yield start, value


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise RecursionError


def _lines(values: list[tuple[int, Any]], text: str, origin: str) -> list[dict[str, Any]]:
    if all(isinstance(value, str) for _, value in values):
        return [{"text": value} for _, value in values]
    for start, value in values:
        if not isinstance(value, dict):
            raise SentishiftError(
                f"{_place(origin, text, start)}: not a JSON object. Write one for each review."
            )
    # A line may be a page of an API's answer.
    return [row for _, value in values for row in _reviews_in(value) or [value]]


def _records(value: Any, origin: str) -> list[dict[str, Any]]:
    """From a list of objects, an API's answer around one, or any of pandas' orientations."""
    if isinstance(value, list):
        if all(isinstance(each, dict) for each in value):
            return [row for each in value for row in _reviews_in(each) or [each]]
        if all(isinstance(each, str | None) for each in value):
            return [{"text": each} for each in value]
        if all(isinstance(each, list) for each in value):
            return [{f"column_{n}": cell for n, cell in enumerate(row, 1)} for row in value]
    elif isinstance(value, dict):
        return _unwrapped(value, origin)
    raise SentishiftError(f"{origin}: holds no list of objects. Write one object for each review.")


def _unwrapped(value: dict[str, Any], origin: str) -> list[dict[str, Any]]:
    parts = list(value.values())
    if reviews := _reviews_in(value):
        return reviews
    if any(
        isinstance(each, str) and roles.key(name) in roles.TEXT_NAMES - {"message"}
        for name, each in value.items()
    ):
        return [value]
    with suppress(KeyError, TypeError, ValueError):
        return [dict(zip(map(str, value["columns"]), row, strict=True)) for row in value["data"]]
    lists = dict(_lists_of_objects(value))
    if len(lists) > 1:
        raise SentishiftError(
            f"{origin}: holds several lists ({', '.join(map(repr, list(lists)[:5]))}). Save each "
            "in a file of its own."
        )
    if lists:
        return next(iter(lists.values()))
    if parts and all(isinstance(each, list) and len(each) == len(parts[0]) for each in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if parts and all(isinstance(each, dict) for each in parts):
        if all(map(str.isdecimal, parts[0])) or roles.TEXT_NAMES & set(map(roles.key, value)):
            rows = dict.fromkeys(row for each in parts for row in each)
            return [{name: each.get(row) for name, each in value.items()} for row in rows]
        return [{"key": name} | each for name, each in value.items()]
    return [value]


def _reviews_in(value: dict[str, Any]) -> list[dict[str, Any]]:
    """Its one list of objects with a text, unless it is a review itself and those are replies."""
    if any(isinstance(value.get(name), str) for name in ("text", "review", "reviewText", "body")):
        return []
    lists = [
        rows
        for _, rows in _lists_of_objects(value)
        if roles.TEXT_NAMES & set(map(roles.key, rows[0]))
    ]
    return lists[0] if len(lists) == 1 else []


def _lists_of_objects(value: dict[str, Any]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    for name, each in _flattened(value):
        if isinstance(each, list) and each and all(isinstance(item, dict) for item in each):
            yield name, each


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _is_flat(cells: pd.Series) -> bool:
    return not any(isinstance(cell, dict) for cell in cells[:100])


def _place(origin: str, text: str, position: int) -> str:
    line = text.count("\n", 0, position) + 1
    return f"{origin}, line {line}"
