"""The mean of a text's word vectors, and the tokenising that the Bi-LSTM shares."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sentishift.checkpoint import Checkpoint
from sentishift.encoders.base import Encoder
from sentishift.encoders.sequences import encode_in_batches, shorten
from sentishift.encoders.words import vectors
from sentishift.encoders.words.splitting import words_of
from sentishift.encoders.words.vectors import Matrix, WordVectors, unit_length

if TYPE_CHECKING:
    from sentishift.config.encoders import EncoderChoice, Tuning
    from sentishift.curves import Curves
    from sentishift.data.records import Latents, Sources, Tokens
    from sentishift.encoders.base import Pretrained

BATCH_TOKENS = 8192
UNKNOWN_RANK = 10_000_000


class WordVectorEncoder(Encoder):
    @classmethod
    def prepare(cls, texts: Sequence[str], choice: EncoderChoice, given: Pretrained) -> Checkpoint:
        assert given.vectors
        settings = {"kind": choice.name, "max_tokens": choice.max_tokens}
        settings["multilingual"] = len(choice.vectors.known_languages) > 1
        return Checkpoint(given.vectors.settings | settings, given.vectors.tensors)

    @cached_property
    def _languages(self) -> list[WordVectors]:
        return list(vectors.from_checkpoint(self.checkpoint).values())

    @cached_property
    def table(self) -> Matrix:
        """All languages' vectors, one below the other."""
        return np.concatenate([language.matrix for language in self._languages])

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        limit = self.checkpoint.settings["max_tokens"]
        return [shorten(self._rows_of(words_of(text)), limit) for text in texts]

    def _rows_of(self, words: list[str]) -> NDArray[np.int32]:
        """In the language whose words, by Zipf's law, make the text likeliest."""
        ranks = [[each.index.get(word, UNKNOWN_RANK) for word in words] for each in self._languages]
        starts = accumulate((len(each.words) for each in self._languages), initial=0)
        likeliest, start = min(
            zip(ranks, starts, strict=False), key=lambda each: sum(map(math.log1p, each[0]))
        )
        return np.array([start + rank for rank in likeliest if rank != UNKNOWN_RANK], np.int32)

    def pretrain(
        self, tokens: Tokens, sources: Sources, tuning: Tuning | None, seed: int
    ) -> tuple[Checkpoint, Curves]:
        return self.checkpoint, {}

    def encode(self, tokens: Tokens) -> Latents:
        def mean(ids: NDArray[np.int32]) -> Matrix:
            return unit_length(self.table[ids].mean(axis=1))

        return encode_in_batches(tokens, mean, self.table.shape[1], BATCH_TOKENS)
