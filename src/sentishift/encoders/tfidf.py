"""TF-IDF over the most frequent unigrams and bigrams of the sources."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from sentishift.encoders.sparse import SparseEncoder
from sentishift.errors import SentishiftError

if TYPE_CHECKING:
    from sentishift.checkpoint import Checkpoint
    from sentishift.config.encoders import EncoderChoice
    from sentishift.data.records import Latents, Tokens
    from sentishift.encoders.base import Pretrained

terms_of = CountVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[!?]").build_analyzer()


class TfidfEncoder(SparseEncoder):
    @classmethod
    def prepare(cls, texts: Sequence[str], choice: EncoderChoice, given: Pretrained) -> Checkpoint:
        counts = Counter(term for text in texts for term in terms_of(text))
        if not counts:
            raise SentishiftError("The sources hold no words. Check --text-column.")
        return cls.most_frequent(counts, choice.max_features, kind="tfidf")

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        known = self.vocabulary
        return [
            np.array([known[term] for term in terms_of(text) if term in known], dtype=np.int32)
            for text in texts
        ]

    def counts(self, tokens: Tokens) -> sparse.csr_array:
        return self.matrix(tokens, np.ones(sum(map(len, tokens)), dtype=np.float32))

    def encode(self, tokens: Tokens) -> Latents:
        return self.weighted(self.counts(tokens), sublinear=True)
