"""What the encoders of sparse latents share: a vocabulary, and the inverse document frequency."""

from __future__ import annotations

import json
from abc import abstractmethod
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from sentishift.checkpoint import Checkpoint, tensor_to_text, text_to_tensor
from sentishift.encoders.base import Encoder

if TYPE_CHECKING:
    from sentishift.config.encoders import Tuning
    from sentishift.curves import Curves
    from sentishift.data.records import Sources, Tokens


class SparseEncoder(Encoder):
    @staticmethod
    def most_frequent(counts: Counter[str], limit: int, **settings: Any) -> Checkpoint:
        terms = sorted(term for term, _ in counts.most_common(limit))
        return Checkpoint(settings, {"terms": text_to_tensor(json.dumps(terms))})

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        terms = json.loads(tensor_to_text(self.checkpoint.tensors["terms"]))
        return {term: index for index, term in enumerate(terms)}

    @abstractmethod
    def counts(self, tokens: Tokens) -> sparse.csr_array: ...

    def matrix(self, columns: Tokens, values: Any) -> sparse.csr_array:
        offsets = np.cumsum([0, *map(len, columns)])
        shape = (len(columns), len(self.vocabulary))
        matrix = sparse.csr_array((values, np.concatenate(columns), offsets), shape=shape)
        matrix.sum_duplicates()
        return matrix

    def pretrain(
        self, tokens: Tokens, sources: Sources, tuning: Tuning | None, seed: int
    ) -> tuple[Checkpoint, Curves]:
        idf = TfidfTransformer().fit(self.counts(tokens)).idf_.astype(np.float32)
        return Checkpoint(self.checkpoint.settings, self.checkpoint.tensors | {"idf": idf}), {}

    def weighted(self, counts: sparse.csr_array, sublinear: bool) -> sparse.csr_array:
        weighting = TfidfTransformer(sublinear_tf=sublinear)
        weighting.idf_ = self.checkpoint.tensors["idf"]
        return sparse.csr_array(weighting.transform(counts))
