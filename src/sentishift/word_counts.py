"""Texts as hashed words and word pairs, so that a model can weigh words without storing any."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

COLUMNS = 2**22
# Thai, Lao, Japanese and Chinese put no spaces between words, so each character stands for one.
UNSPACED = r"\u0e00-\u0eff\u3040-\u9fff"
WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[!?]"


@dataclass(frozen=True, eq=False)
class Vocabulary:
    columns: NDArray[np.int64]

    @classmethod
    def of(cls, texts: Sequence[str], least_texts: int) -> tuple[Self, sparse.csr_array]:
        """Of the terms that stand in enough of the texts, with the texts' own rows."""
        hashed = _hashed(texts)
        columns, counts = np.unique(hashed.indices, return_counts=True)
        vocabulary = cls(columns[counts >= least_texts].astype(np.int64))
        return vocabulary, vocabulary._known(hashed)

    def rows(self, texts: Sequence[str]) -> sparse.csr_array:
        return self._known(_hashed(texts))

    def _known(self, hashed: sparse.csr_array) -> sparse.csr_array:
        """Rows of length 1. Slicing columns would take time by the hash's width, on every call."""
        places = np.searchsorted(self.columns, hashed.indices)
        is_known = np.append(self.columns, -1)[places] == hashed.indices
        offsets = np.append(0, np.cumsum(is_known))[hashed.indptr]
        terms = np.diff(offsets)
        values = np.repeat(np.maximum(terms, 1) ** -0.5, terms)
        shape = (hashed.shape[0], len(self.columns))
        return sparse.csr_array((values, places[is_known], offsets), shape=shape)


def _hashed(texts: Sequence[str]) -> sparse.csr_array:
    # Here, so that a model without words loads without scikit-learn.
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        token_pattern=WORD, ngram_range=(1, 2), n_features=COLUMNS, norm=None, alternate_sign=False
    )
    return sparse.csr_array(hasher.transform(texts))
