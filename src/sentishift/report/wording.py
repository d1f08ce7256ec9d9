"""Phrases that the page, the card and the terminal share."""

from collections.abc import Collection, Sequence

NO_NEUTRAL = (
    "This model has no neutral class: a mixed or indifferent review counts as one of the two."
)


def has_no_neutral(classes: Collection[str]) -> bool:
    return len(classes) == 2 and "neutral" not in classes


def with_interval(value: float, interval: Sequence[float]) -> str:
    return f"{value:.1%} ({100 * interval[0]:.1f} to {100 * interval[1]:.1f})"
