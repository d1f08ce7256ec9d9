"""The forms that the field's data sets come in: Reviews-5, svmlight, Blitzer's two, and Webis."""

from xml.etree import ElementTree

import pandas as pd

from sentishift.data.features import FEATURES_COLUMN, is_feature_row
from sentishift.data.text import decode, numbered_lines
from sentishift.errors import SentishiftError

BLITZER_LABEL = "#label#:"
BLITZER_FIELDS = ("title", "review_text", "rating")
SENTIMENT_OF_STARS = {
    "": "",
    "1": "negative",
    "2": "negative",
    "3": "neutral",
    "4": "positive",
    "5": "positive",
}


def read_movie_snippets(content: bytes, path: str) -> pd.DataFrame:
    """Published in Windows-1252. A benchmark's text must not hang on a guess."""
    return read_reviews5(content, path, "cp1252")


def read_reviews5(content: bytes, path: str, encoding: str | None = None) -> pd.DataFrame:
    rows = []
    for number, line in numbered_lines(decode(content, path, encoding)):
        if not line.startswith(("0 ", "1 ")):
            raise SentishiftError(
                f"{path}, line {number}: does not start with 0 or 1 and a space, as the lines "
                "before it do. Mend it, or save the file as .csv with a header."
            )
        rows.append((line[2:].strip(), line[0]))
    return pd.DataFrame(rows, columns=["text", "label"], dtype=object)


def read_svmlight(content: bytes, path: str) -> pd.DataFrame:
    rows = []
    for number, line in numbered_lines(decode(content, path)):
        if fields := line.partition("#")[0].split():
            label = "" if ":" in fields[0] else fields.pop(0)
            pairs = " ".join(field for field in fields if not field.startswith("qid:"))
            rows.append((number, pairs, label))
    return _feature_frame(rows, path)


def read_review_file(content: bytes, path: str) -> pd.DataFrame:
    """Three forms share the ending `.review`."""
    text = decode(content, path)
    opening = text.lstrip()
    if opening.startswith(("<?xml", "<items>")):
        return _read_webis(opening, path)
    if opening.startswith(("<reviews>", "<review>")):
        return _read_blitzer_raw(text, path)
    parts = ((number, line.partition(BLITZER_LABEL)) for number, line in numbered_lines(text))
    rows = [(number, pairs.strip(), label.strip()) for number, (pairs, _, label) in parts]
    return _feature_frame(rows, path)


def _feature_frame(rows: list[tuple[int, str, str]], path: str) -> pd.DataFrame:
    for number, pairs, _ in rows:
        if not is_feature_row(pairs):
            raise SentishiftError(
                f"{path}, line {number}: not a row of features. Write name:number pairs, "
                "separated by spaces."
            )
    return pd.DataFrame([row[1:] for row in rows], columns=[FEATURES_COLUMN, "label"], dtype=object)


def _read_webis(text: str, path: str) -> pd.DataFrame:
    try:
        items = ElementTree.fromstring(text).iter("item")
    except ElementTree.ParseError as error:
        raise SentishiftError(f"{path}: not well-formed XML ({error}). Mend it.") from error
    fields = ("summary", "text", "rating")
    return _starred_frame([[item.findtext(tag) or "" for tag in fields] for item in items], path)


def _read_blitzer_raw(text: str, path: str) -> pd.DataFrame:
    """Tags stand on lines of their own, around text that is not escaped."""
    reviews: list[list[str]] = []
    fields: dict[str, list[str]] = {}
    open_field = None
    for _, line in numbered_lines(text):
        bare = line.strip()
        if open_field and bare != f"</{open_field}>":
            fields[open_field].append(line)
        elif open_field:
            open_field = None
        elif bare == "</review>":
            reviews.append(["".join(fields.get(name, [])) for name in BLITZER_FIELDS])
            fields = {}
        elif bare in [f"<{name}>" for name in BLITZER_FIELDS]:
            open_field = bare[1:-1]
            fields[open_field] = []
    if fields:
        raise SentishiftError(
            f"{path}: ends inside review {len(reviews) + 1}, before </{open_field or 'review'}>. "
            "Copy the file again."
        )
    return _starred_frame(reviews, path)


def _starred_frame(reviews: list[list[str]], path: str) -> pd.DataFrame:
    rows = []
    for number, (headline, body, rating) in enumerate(reviews, start=1):
        stars = rating.strip().removesuffix(".0")
        if stars not in SENTIMENT_OF_STARS:
            raise SentishiftError(
                f"{path}, review {number}: the rating is {stars[:20]!r}. Write 1 to 5, or nothing."
            )
        text = f"{headline.strip()}\n{body.strip()}".strip()
        rows.append((text, SENTIMENT_OF_STARS[stars], stars))
    return pd.DataFrame(rows, columns=["text", "label", "stars"], dtype=object)
