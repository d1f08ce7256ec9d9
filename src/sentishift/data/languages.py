"""Which languages the sources and a target are written in."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

from lingua import Language, LanguageDetector, LanguageDetectorBuilder

from sentishift.data.features import is_feature_row

ENGLISH = "English"
TEXTS_READ, CHARACTERS_READ = 120, 100
# A few words fit many languages, so a text is English unless that is less likely than this.
LEAST_ENGLISH_CONFIDENCE = 0.01
NOTABLE_SHARE = 0.2


@dataclass(frozen=True)
class Languages:
    """Each side's share of text in each language. Both are empty for feature vectors."""

    sources: dict[str, float]
    target: dict[str, float]

    @classmethod
    def of(cls, sources: Sequence[str], target: Sequence[str]) -> Self:
        return cls(language_shares(sources), language_shares(target))

    @property
    def are_english(self) -> bool:
        sides = (self.sources, self.target)
        return all(side.get(ENGLISH, 0) > 1 - NOTABLE_SHARE for side in sides if side)

    @property
    def new_in_target(self) -> list[str]:
        """Languages that the sources hardly have, commonest first, if they matter together."""
        new = {
            name: share
            for name, share in self.target.items()
            if self.sources.get(name, 0) < share / 10
        }
        return list(new) if sum(new.values()) >= NOTABLE_SHARE else []


def language_shares(texts: Sequence[str]) -> dict[str, float]:
    """Of a fixed sample, with longer texts counting for more."""
    sample = random.Random(0).sample(texts, min(len(texts), TEXTS_READ))
    if all(map(is_feature_row, sample)):
        return {}
    amounts: Counter[str] = Counter()
    for text in sample:
        start = text[:CHARACTERS_READ]
        if language := _language_of(start):
            amounts[language] += len(start.encode())
    return {name: amount / amounts.total() for name, amount in amounts.most_common()}


def is_called(language: str | None, name: str) -> bool:
    """By its English name or its code."""
    code = language and Language.from_str(language).iso_code_639_1.name
    return name.upper() in (str(language).upper(), code)


def _language_of(text: str) -> str | None:
    ranking = _detector().compute_language_confidence_values(text)
    if not ranking[0].value:
        return None
    english = next(each.value for each in ranking if each.language == Language.ENGLISH)
    return ENGLISH if english >= LEAST_ENGLISH_CONFIDENCE else ranking[0].language.name.title()


@cache
def _detector() -> LanguageDetector:
    return LanguageDetectorBuilder.from_all_spoken_languages().with_low_accuracy_mode().build()
