"""Maps each file's way of writing labels to one set of classes."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from itertools import permutations

from sentishift.errors import SentishiftError

NUMBER = re.compile(r"[+-]?\d{1,15}(\.\d+)?")
WORDS = {
    **dict.fromkeys(("negative", "neg", "false"), "negative"),
    **dict.fromkeys(("neutral", "neu"), "neutral"),
    **dict.fromkeys(("positive", "pos", "true"), "positive"),
}
ZERO_ONE = {"0": "negative", "1": "positive"}
SIGNED = {"-1": "negative", "0": "neutral", "1": "positive"}


def source_classes(files: Mapping[str, Collection[str]]) -> dict[str, dict[str, str]]:
    """For each source file, the class of each of its distinct labels."""
    tidy = {origin: {raw: _tidy(raw) for raw in labels} for origin, labels in files.items()}
    values = {origin: set(labels.values()) for origin, labels in tidy.items()}
    # Files of one class each show their scheme only together.
    singles = [origin for origin, found in values.items() if len(found) == 1]
    values |= dict.fromkeys(singles, set().union(*(values[origin] for origin in singles)))
    _refuse_mixed_schemes(values)
    everything = set().union(*values.values())
    signs_only = _numbers(everything) <= SIGNED.keys()
    spelling = {value.casefold(): value for value in sorted(everything)}
    classes = {}
    for origin, labels in tidy.items():
        scheme = _number_scheme(values[origin]) if signs_only else {}
        classes[origin] = {
            raw: scheme.get(value, spelling[value.casefold()]) for raw, value in labels.items()
        }
    return classes


def match_classes(labels: Sequence[str], classes: Sequence[str]) -> list[str | None]:
    """Labels as a model names them: None where blank, and as written where no class fits."""
    tidy = {raw: _tidy(raw) for raw in set(labels) if raw.strip()}
    names = {name.casefold(): name for name in classes}
    scheme = _number_scheme(set(tidy.values()))
    # Without a -1 to tell, 0 could be a three-class model's negative or its neutral.
    is_ambiguous = scheme is ZERO_ONE and "neutral" in classes and "0" in tidy.values()
    if not _numbers(classes) and not is_ambiguous:
        names |= scheme
    matched = {raw: names.get(value.casefold(), value) for raw, value in tidy.items()}
    return [matched.get(raw) for raw in labels]


def in_order(classes: Collection[str]) -> list[str]:
    numbers = _numbers(classes)
    return sorted(numbers, key=float) + sorted(set(classes) - numbers)


def _tidy(label: str) -> str:
    plain = unicodedata.normalize("NFKC", label).strip().removesuffix(".")
    if NUMBER.fullmatch(plain) and float(plain).is_integer():
        return str(int(float(plain)))
    return WORDS.get(plain.casefold(), label.strip())


def _numbers(values: Collection[str]) -> set[str]:
    return {value for value in values if NUMBER.fullmatch(value)}


def _number_scheme(values: Collection[str]) -> dict[str, str]:
    numbers = _numbers(values)
    return next((scheme for scheme in (ZERO_ONE, SIGNED) if numbers <= scheme.keys()), {})


def _refuse_mixed_schemes(files: Mapping[str, set[str]]) -> None:
    for (origin, values), (other, others) in permutations(files.items(), 2):
        if len(values) <= len(others) and not _fits_within(values, others):
            raise SentishiftError(
                f"{origin} has the labels {_sample(values)}, but {other} has {_sample(others)}. "
                "Write the same class names in both, such as negative and positive."
            )


def _fits_within(narrow: set[str], wide: set[str]) -> bool:
    """Whether two files' labels can be read as one scheme without guessing."""
    if _numbers(narrow) and _numbers(wide):
        if _meanings(wide) == _meanings(narrow) == {"negative", "positive"}:
            return True
        # Beside a longer scale, 0/1 or 1/2 may be a scheme of its own; a lone 0 may be neutral.
        could_differ = [{"0", "1"}, {"1", "2"}, *([{"0"}] if "-1" in wide else [])]
        return narrow == wide or (narrow < wide and narrow not in could_differ)
    ours, theirs = _meanings(narrow), _meanings(wide)
    sentiments = set(WORDS.values())
    if (ours | theirs) & sentiments:
        return ours <= theirs or ours | theirs <= sentiments
    return bool(ours & theirs) or (len(ours) == 1 and not _numbers(ours | theirs))


def _meanings(values: set[str]) -> set[str]:
    scheme = _number_scheme(values)
    return {scheme.get(value, value).casefold() for value in values}


def _sample(values: Collection[str]) -> str:
    return ", ".join(repr(value[:30]) for value in in_order(values)[:8])
