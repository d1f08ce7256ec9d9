"""TF-IDF over the most frequent unigrams and bigrams of the sources."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from sentishift.checkpoint import Checkpoint, tensor_to_text, text_to_tensor
from sentishift.encoders.base import Encoder
from sentishift.errors import SentishiftError

if TYPE_CHECKING:
    from sentishift.config import EncoderChoice, Tuning
    from sentishift.curves import Curves
    from sentishift.data.records import Latents, Sources, Tokens

terms_of = CountVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[!?]").build_analyzer()


class TfidfEncoder(Encoder):
    @classmethod
    def prepare(cls, texts: Sequence[str], choice: EncoderChoice, revision: str) -> Checkpoint:
        counts = Counter(term for text in texts for term in terms_of(text))
        if not counts:
            raise SentishiftError("The sources hold no words. Check --text-column.")
        terms = sorted(term for term, _ in counts.most_common(choice.max_features))
        return Checkpoint({"kind": "tfidf"}, {"terms": text_to_tensor(json.dumps(terms))})

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        terms = json.loads(tensor_to_text(self.checkpoint.tensors["terms"]))
        return {term: index for index, term in enumerate(terms)}

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        known = self._vocabulary
        return [
            np.array([known[term] for term in terms_of(text) if term in known], dtype=np.int32)
            for text in texts
        ]

    def pretrain(
        self, tokens: Tokens, sources: Sources, tuning: Tuning | None, seed: int
    ) -> tuple[Checkpoint, Curves]:
        idf = TfidfTransformer().fit(self._counts(tokens)).idf_.astype(np.float32)
        return Checkpoint(self.checkpoint.settings, self.checkpoint.tensors | {"idf": idf}), {}

    def encode(self, tokens: Tokens) -> Latents:
        weighting = TfidfTransformer(sublinear_tf=True)
        weighting.idf_ = self.checkpoint.tensors["idf"]
        return sparse.csr_array(weighting.transform(self._counts(tokens)))

    def _counts(self, tokens: Tokens) -> sparse.csr_array:
        indices = np.concatenate(tokens)
        offsets = np.cumsum([0, *map(len, tokens)])
        counts = sparse.csr_array(
            (np.ones(len(indices), dtype=np.float32), indices, offsets),
            shape=(len(tokens), len(self._vocabulary)),
        )
        counts.sum_duplicates()
        return counts
