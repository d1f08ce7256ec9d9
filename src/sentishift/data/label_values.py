"""What one label cell says, before the rest of its column is considered."""

import re
import unicodedata

NEGATIVE, NEUTRAL, POSITIVE = SENTIMENTS = ("negative", "neutral", "positive")
SPELLINGS = {
    NEGATIVE: "negative|neg|negativ|négatif|negatif|negativo|not recommended|thumbs down",
    NEUTRAL: "neutral|neu|neutre|neutro",
    POSITIVE: "positive|pos|positiv|positif|positivo|recommended|thumbs up",
}
# With the words that spreadsheets in other languages write for them.
BOOLEANS = {NEGATIVE: "false|no|falsch|faux|falso", POSITIVE: "true|yes|wahr|vrai|verdadero|vero"}
OPINIONS = {word: name for name, words in SPELLINGS.items() for word in words.split("|")}
WORDS = OPINIONS | {word: name for name, words in BOOLEANS.items() for word in words.split("|")}
MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n"}
SPREADSHEET_ERROR = re.compile(r"#[a-z/0]+[!?]")
EXPONENT = re.compile(r"[+-]?[0-9](\.[0-9]{1,15})?e\+?0?0?[0-9]")

NUMBER = re.compile(r"[+-]?[0-9]{1,15}(\.[0-9]{1,15})?")
RATING = re.compile(
    r"(rated )?(?P<value>[0-9]{1,3}(\.[0-9]{1,2})?) ?(stars? )?"
    r"((/|out of|of|von|sur|de|su) ?(?P<top>5|10|100)(\.0)?( \w+)?|stars?|sterne?|étoiles?|★)"
)


def tidy(label: str) -> str:
    """A sentiment, a plain number, a rating as `4/5`, '' if it is missing, or else as written."""
    plain = " ".join(unicodedata.normalize("NFKC", label).replace("_", " ").casefold().split())
    plain = re.sub(r"(?<=\d),(?=\d{1,2}\b)", ".", plain.removesuffix(".").replace("\u2212", "-"))
    if plain in MISSING or SPREADSHEET_ERROR.fullmatch(plain):
        return ""
    if NUMBER.fullmatch(plain) or EXPONENT.fullmatch(plain):
        return _shortest(plain)
    if rating := RATING.fullmatch(plain):
        return f"{_shortest(rating['value'])}/{rating['top'] or 5}"
    if re.fullmatch("[★⭐]{1,5}☆{0,4}", stars := plain.replace("\ufe0f", "")):
        return f"{len(stars.rstrip('☆'))}/5"
    return WORDS.get(plain, label.strip())


def out_of(value: str) -> tuple[float, float] | None:
    """Of a tidy value that states its own scale."""
    rating = RATING.fullmatch(value)
    return (float(rating["value"]), float(rating["top"] or 5)) if rating else None


def is_opinion(label: str) -> bool:
    """Whether it could hardly be anything but a sentiment."""
    return label.strip().casefold() in OPINIONS or out_of(tidy(label)) is not None


def could_be_a_label(label: str) -> bool:
    value = tidy(label)
    return value in SENTIMENTS or bool(out_of(value) or NUMBER.fullmatch(value))


def _shortest(number: str) -> str:
    return str(int(float(number))) if float(number).is_integer() else str(float(number))
