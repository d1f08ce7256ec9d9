"""Which columns may hold the text and the label, by their names and by their cells."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean

from sentishift.data.label_values import could_be_a_label, is_opinion, tidy

# In order of precedence.
NAMES = {
    "text": (
        "text",
        "review reviewtext reviewbody sentence body content comment",
        "reviews reviewstext reviewcontent comments feedback message tweet verbatim rezension "
        "kommentar avis commentaire texte texto comentario reseña "
        "レビュー レビュー本文 本文 コメント",
    ),
    "label": (
        "label",
        "sentiment class polarity rating stars",
        "labels score overall star starrating reviewrating reviewsrating reviewscore recommended "
        "votedup sterne note 評価 ラベル",
    ),
}
USUAL = {role: [set(names.split()) for names in tiers] for role, tiers in NAMES.items()}
ALL_USUAL = {name for tiers in USUAL.values() for names in tiers for name in names}
TEXT_NAMES = set().union(*USUAL["text"])
PLAIN_NAMES = {"text", "review", "reviews", "reviewtext"}
"""No review consists of just these."""
TEXT_WORDS = {"text", "body", "comment", "comments", "content"}
SHOPS_WORDS = {"reply", "response", "answer", "owner", "developer", "title"}
NO_LABELS = {"language", "lang", "domain", "product", "country", "source"}
PROSE_WORDS, MOST_CLASSES = 3, 21

Sample = Callable[[int], list[str]]
"""Some filled cells of the column at a position."""


def key(name: str) -> str:
    return re.sub(r"""[\s_."'#-]+""", "", name).casefold() or name


def named(names: Sequence[str], wanted: str) -> list[int]:
    exact = [place for place, name in enumerate(names) if name == wanted]
    return exact or [place for place, name in enumerate(names) if key(name) == key(wanted)]


def candidates(role: str, names: Sequence[str], sample: Sample) -> list[int]:
    keys, places = [key(name) for name in names], range(len(names))
    if role not in USUAL:
        return []
    for tier, usual in enumerate(USUAL[role]):
        found = [place for place in places if keys[place] in usual]
        if role == "text" and tier:
            # "Review" may head the stars.
            found = [place for place in found if not _are_all(could_be_a_label, sample(place))]
            found = [place for place in found if is_prose(sample(place))] or found
        elif tier == len(USUAL[role]) - 1:
            found = [place for place in found if not is_prose(sample(place))]
        if found:
            return found
    if role == "label":
        return [place for place in places if _are_all(is_opinion, sample(place))]
    prose = [place for place in places if is_prose(sample(place))]
    words = {place: set(re.findall("[A-Z]?[a-z]+|[A-Z]+", names[place])) for place in prose}
    words = {place: set(map(str.lower, found)) for place, found in words.items()}
    return [n for n in prose if words[n] & TEXT_WORDS and not words[n] & SHOPS_WORDS] or prose


def is_prose(cells: Sequence[str]) -> bool:
    # Where no spaces part the words, two characters count for one.
    words = [
        len(re.findall(r"[\u0e00-\u0eff\u3040-\u9fff]{2}|(?<!\S)[^\W\d_]", cell[:300]))
        for cell in cells
    ]
    varies = len(set(cells)) > min(len(cells) // 2, MOST_CLASSES // 4)
    return varies and fmean(words) >= PROSE_WORDS and not _are_all(is_opinion, cells)


def are_labels(cells: Sequence[str]) -> bool:
    """Few values that come again, or a known scheme; but no running number."""
    values = [value for cell in cells if (value := tidy(cell))]
    distinct = set(values)
    if not 0 < len(distinct) <= MOST_CLASSES or is_prose(cells):
        return False
    if len(distinct) == len(values) and all(map(str.isdecimal, values)):
        return len(values) <= 2 and all(len(cell.strip()) == 1 for cell in cells)
    return all(map(could_be_a_label, distinct)) or 2 * len(distinct) <= len(values)


def _are_all(fits: Callable[[str], bool], cells: Sequence[str]) -> bool:
    return bool(cells) and all(len(cell) < 40 and fits(cell) for cell in cells)


def is_rating(name: str) -> bool:
    return bool(re.search("star|rating|overall|sterne", key(name)))
