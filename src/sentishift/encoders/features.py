"""Ready-made feature vectors, kept sparse."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sentishift.data.features import is_feature_row
from sentishift.encoders.sparse import SparseEncoder
from sentishift.errors import SentishiftError

if TYPE_CHECKING:
    from sentishift.checkpoint import Checkpoint
    from sentishift.config.encoders import EncoderChoice
    from sentishift.data.records import Latents, Tokens
    from sentishift.encoders.base import Pretrained


class FeaturesEncoder(SparseEncoder):
    """A row's tokens are its columns, each followed by the bits of its 32-bit value."""

    @classmethod
    def prepare(cls, texts: Sequence[str], choice: EncoderChoice, given: Pretrained) -> Checkpoint:
        rows = Counter(pair.rpartition(":")[0] for text in texts for pair in text.split())
        weighting = choice.weighting
        return cls.most_frequent(rows, choice.max_features, kind="features", weighting=weighting)

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        return [self._tokens_of(text) for text in texts]

    def _tokens_of(self, text: str) -> NDArray[np.int32]:
        if not is_feature_row(text):
            raise SentishiftError(
                f"{text[:40]!r} is not a row of name:number pairs, which the encoder 'features' "
                "takes. Give it feature files, or train on text with another encoder."
            )
        known = self.vocabulary
        pairs = (pair.rpartition(":") for pair in text.split())
        kept = [(known[name], float(value)) for name, _, value in pairs if name in known]
        return np.array(kept, dtype="i4,f4").view(np.int32)

    def counts(self, tokens: Tokens) -> sparse.csr_array:
        values = np.concatenate([row[1::2] for row in tokens]).view(np.float32)
        return self.matrix([row[::2] for row in tokens], values)

    def encode(self, tokens: Tokens) -> Latents:
        rows = self.counts(tokens)
        if self.checkpoint.settings["weighting"] == "none":
            return rows
        # Not 1 + log, which values below 1 would break.
        rows.data = np.sign(rows.data) * np.log1p(np.abs(rows.data))
        return self.weighted(rows, sublinear=False)
