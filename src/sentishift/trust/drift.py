"""How a later file differs from the target that a model was trained for."""

import random
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sentishift.checkpoint import Checkpoint
from sentishift.word_counts import WORD

ROWS_PROFILED = 5000
# So few that each stands for many words, and gives no review away.
BUCKETS = 4096
NOTABLE_DISTANCE, CLEAR, DEALS = 0.015, 4, 30
SHARES_CLEAR = 3
RISING_WORDS, LEAST_TEXTS_A_WORD = 10, 5


@dataclass(frozen=True, eq=False)
class Profile:
    counts: NDArray[np.int64]
    """Of the texts' distinct words, by their hashes."""
    median_characters: float

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        texts = random.Random(0).sample(texts, min(len(texts), ROWS_PROFILED))
        counts = np.zeros(BUCKETS, np.int64)
        for word, count in _words(texts).items():
            counts[_bucket(word)] += count
        return cls(counts, float(np.median([len(text) for text in texts])))

    def drift(self, texts: Sequence[str]) -> dict[str, Any]:
        """The distance is the triangular discrimination, from 0 to 1, less what chance adds."""
        now = self.of(texts)
        used = self.counts + now.counts > 0
        before, after = self.counts[used], now.counts[used]
        sizes = [max(int(each.sum()), 1) for each in (before, after)]

        def discrimination(ours: NDArray[np.int64]) -> float:
            first, second = (each / max(each.sum(), 1) for each in (ours, before + after - ours))
            return float(((first - second) ** 2 / (first + second)).sum() / 2)

        # What it would be if the words were dealt to the two sides at random.
        deals = np.random.default_rng(0).binomial(
            before + after, sizes[0] / sum(sizes), (DEALS, len(before))
        )
        chance = np.array([discrimination(each) for each in deals])
        distance = (discrimination(before) - chance.mean()) / max(1 - chance.mean(), 1e-9)
        has_drifted = bool(distance > max(NOTABLE_DISTANCE, CLEAR * chance.std()))
        return {
            "distance": float(np.clip(distance, 0, 1)),
            "has_drifted": has_drifted,
            "rising_words": self._rising(texts, sizes[0]) if has_drifted else [],
            "median_characters": {"training": self.median_characters, "now": now.median_characters},
        }

    def _rising(self, texts: Sequence[str], total: int) -> list[str]:
        """Those that alone are far commoner now than their whole bucket was."""
        words = _words(texts)
        size = words.total()
        gains = {
            word: count * np.log(count / size * total / (self.counts[_bucket(word)] + 1) / 2)
            for word, count in words.items()
            if count >= LEAST_TEXTS_A_WORD
        }
        ranked = sorted(gains, key=lambda word: (-gains[word], word))
        return [word for word in ranked[:RISING_WORDS] if gains[word] > 0]

    def to_checkpoint(self) -> Checkpoint:
        return Checkpoint({"median_characters": self.median_characters}, {"counts": self.counts})

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Self:
        return cls(checkpoint.tensors["counts"], checkpoint.settings["median_characters"])


def share_drift(before: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    """A share has moved if by more than either estimate's margin, and than two samples differ."""
    changes, has_drifted = {}, False
    for name, share in before["class_shares"].items():
        changes[name] = now["class_shares"][name] - share
        margins = [np.ptp(each["class_share_intervals"][name]) / 2 for each in (before, now)]
        mean = share + changes[name] / 2
        chance = SHARES_CLEAR * np.sqrt(mean * (1 - mean) * (1 / before["rows"] + 1 / now["rows"]))
        has_drifted |= bool(abs(changes[name]) > max(*margins, chance))
    return {"changes": changes, "has_drifted": has_drifted}


def _words(texts: Sequence[str]) -> Counter[str]:
    return Counter(word for text in texts for word in set(re.findall(WORD, text.lower())))


def _bucket(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace")) % BUCKETS
