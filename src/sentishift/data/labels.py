"""Maps each file's way of writing labels to one set of classes."""

from collections.abc import Collection, Mapping, Sequence
from itertools import permutations

from sentishift.config.data import LabelRules
from sentishift.data.label_values import (
    NEGATIVE,
    NEUTRAL,
    NUMBER,
    POSITIVE,
    SENTIMENTS,
    out_of,
    tidy,
)
from sentishift.errors import SentishiftError

ZERO_ONE = {"0": NEGATIVE, "1": POSITIVE}
SIGNED = {"-1": NEGATIVE, "0": NEUTRAL, "1": POSITIVE}
MIDDLE = "\0middle"
# The part of a scale that is neither negative nor positive: 3 of 1 to 5, and 5 and 6 of 1 to 10.
MIDDLE_BAND = (0.39, 0.61)
USUAL_RULES = LabelRules()

Scale = tuple[float, float]


def source_classes(
    files: Mapping[str, Collection[str]],
    rules: LabelRules = USUAL_RULES,
    ratings: Collection[str] = (),
) -> dict[str, dict[str, str | None]]:
    """For each source file, the class of each of its distinct labels, or None to skip its rows.

    `ratings` are the files whose column is named like one of stars.
    """
    cells = {origin: _tidied(labels, rules) for origin, labels in files.items()}
    values = {origin: set(labels.values()) - {""} for origin, labels in cells.items()}
    # Files of one class each show their scheme only together.
    singles = [origin for origin, found in values.items() if len(found) == 1]
    values |= dict.fromkeys(singles, set().union(*(values[origin] for origin in singles)))
    rated = {
        origin: _rated(found, rules, origin in ratings, origin) for origin, found in values.items()
    }
    starred = [origin for origin, found in rated.items() if found.get("5", "5") != "5"]
    if starred and (ones := [origin for origin, found in rated.items() if found == {"1": "1"}]):
        raise _would_be_a_guess(ones[0], values[ones[0]], starred[0], values[starred[0]])
    values = {origin: set(found.values()) - {MIDDLE} for origin, found in rated.items()}
    _refuse_mixed_schemes(values)
    everything = set().union(*values.values())
    signs_only = _numbers(everything) <= SIGNED.keys() and rules.scale != "none"
    schemes = {origin: _signs(found) if signs_only else {} for origin, found in values.items()}
    has_neutral = any(
        schemes[o].get(value, value) == NEUTRAL for o in values for value in values[o]
    )
    names: dict[str, str | None] = {value.casefold(): value for value in sorted(everything)}
    names[MIDDLE] = {"auto": NEUTRAL if has_neutral else None, "drop": None}.get(
        rules.middle, rules.middle
    )

    def class_of(origin: str, value: str) -> str | None:
        meant = rated[origin].get(value, "")
        return schemes[origin].get(meant) or names.get(meant.casefold())

    return {
        origin: {raw: class_of(origin, value) for raw, value in labels.items()}
        for origin, labels in cells.items()
    }


def match_classes(
    labels: Sequence[str],
    classes: Sequence[str],
    rules: LabelRules = USUAL_RULES,
    is_rating: bool = False,
) -> list[str | None]:
    """Labels as a model names them: None where blank, and as written where no class fits."""
    cells = {raw: value for raw, value in _tidied(set(labels), rules).items() if value}
    values = set(cells.values())
    # By their tidy form too, which is what a cell with a class's very name comes to.
    names = {each.casefold(): name for name in classes for each in (tidy(name), name)}
    rated = {value: value for value in values}
    if not _numbers(classes) and not any(map(out_of, classes)):
        rated = _rated(values, rules, is_rating, None)
        signs = _signs(set(rated.values()))
        # Without a -1 to tell, 0 could be a three-class model's negative or its neutral.
        if not (signs is ZERO_ONE and NEUTRAL in classes and "0" in values):
            names |= {value: names.get(meant, meant) for value, meant in signs.items()}
    names[MIDDLE] = rules.middle if rules.middle in SENTIMENTS else NEUTRAL
    matched = {
        raw: names.get(rated[value].casefold(), rated[value]) for raw, value in cells.items()
    }
    return [matched.get(raw) for raw in labels]


def in_order(classes: Collection[str]) -> list[str]:
    numbers = _numbers(classes)
    return sorted(numbers, key=float) + sorted(set(classes) - numbers)


def _tidied(labels: Collection[str], rules: LabelRules) -> dict[str, str]:
    """The user's own map goes first; a label that it maps to nothing counts as missing."""
    given = {tidy(raw).casefold(): tidy(name or "") for raw, name in rules.map.items()}
    values = {raw: tidy(raw) for raw in labels}
    return {raw: given.get(value.casefold(), value) for raw, value in values.items()}


def _rated(
    values: set[str], rules: LabelRules, is_rating: bool, origin: str | None
) -> dict[str, str]:
    """Turns ratings into sentiments. With an `origin`, what misfits their scale is refused."""
    if rules.scale == "none":
        return {value: value for value in values}
    scale, rated = _scale_of(values, rules, is_rating), {}
    for value in sorted(values):
        if stated := out_of(value):
            rated[value] = _sentiment(stated[0], (1, stated[1]), slack=1) or value
        elif scale and NUMBER.fullmatch(value):
            rated[value] = _sentiment(float(value), scale, slack=0.5) or value
        else:
            rated[value] = value
    misfits = [value for value, meant in rated.items() if meant not in (*SENTIMENTS, MIDDLE)]
    if origin and misfits and (scale or any(map(out_of, values))):
        raise SentishiftError(
            f"{origin}: the label {misfits[0][:30]!r} does not fit the scale of the others. "
            "Correct it, or give it a class with --label-map (labels.map)."
        )
    return rated


def _scale_of(values: set[str], rules: LabelRules, is_rating: bool) -> Scale | None:
    """Only five stars and ten points are taken unasked: 1 to 4, or 0 to 5, could be anything."""
    if not (numbers := _numbers(values)):
        return None
    low, high = min(map(float, numbers)), max(map(float, numbers))
    if stated := rules.stated_scale:
        # A file of 0 and 1 may stand beside those that the scale is meant for.
        return None if low < stated[0] - 0.5 and numbers <= SIGNED.keys() else stated
    if len(tops := {stated[1] for stated in map(out_of, values) if stated}) == 1:
        return (1, tops.pop())
    if low > 0 and (4 < high <= 5 or (is_rating and high in (1, 4))):
        return (1, 5)
    return (1, 10) if low >= 1 and 8 <= high <= 10 else None


def _sentiment(value: float, scale: Scale, slack: float) -> str | None:
    """`slack` admits half a star, or none, below the scale."""
    if not scale[0] - slack <= value <= scale[1]:
        return None
    place = (value - scale[0]) / (scale[1] - scale[0])
    return NEGATIVE if place < MIDDLE_BAND[0] else POSITIVE if place > MIDDLE_BAND[1] else MIDDLE


def _numbers(values: Collection[str]) -> set[str]:
    return {value for value in values if NUMBER.fullmatch(value)}


def _signs(values: Collection[str]) -> dict[str, str]:
    numbers = _numbers(values)
    return next((scheme for scheme in (ZERO_ONE, SIGNED) if numbers <= scheme.keys()), {})


def _refuse_mixed_schemes(files: Mapping[str, set[str]]) -> None:
    for (origin, values), (other, others) in permutations(files.items(), 2):
        if 0 < len(values) <= len(others) and not _fits_within(values, others):
            raise _would_be_a_guess(origin, values, other, others)


def _would_be_a_guess(origin: str, values: set[str], other: str, others: set[str]) -> Exception:
    return SentishiftError(
        f"{origin} has the labels {_sample(values)}, but {other} has {_sample(others)}, and which "
        "is which would be a guess. Write the same class names in both, or say what they mean "
        "with --label-scale or --label-map (labels.scale, labels.map)."
    )


def _fits_within(narrow: set[str], wide: set[str]) -> bool:
    """Whether two files' labels can be read as one scheme without guessing."""
    if _numbers(narrow) and _numbers(wide):
        if _meanings(wide) == _meanings(narrow) == {NEGATIVE, POSITIVE}:
            return True
        # Beside a longer scale, 0/1 or 1/2 may be a scheme of its own; a lone 0 may be neutral.
        could_differ = [{"0", "1"}, {"1", "2"}, *([{"0"}] if "-1" in wide else [])]
        return narrow == wide or (narrow < wide and narrow not in could_differ)
    ours, theirs = _meanings(narrow), _meanings(wide)
    sentiments = set(SENTIMENTS)
    if (ours | theirs) & sentiments:
        return ours <= theirs or ours | theirs <= sentiments
    return bool(ours & theirs) or (len(ours) == 1 and not _numbers(ours | theirs))


def _meanings(values: set[str]) -> set[str]:
    signs = _signs(values)
    return {signs.get(value, value).casefold() for value in values}


def _sample(values: Collection[str]) -> str:
    return ", ".join(repr(value[:30]) for value in in_order(values)[:8])
