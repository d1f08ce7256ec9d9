"""A small convolutional network over word pieces, which answers for the model where it is sure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax
from torch import Tensor, nn

from sentishift.checkpoint import Checkpoint
from sentishift.classifier import Array
from sentishift.encoders import open_encoder
from sentishift.encoders.base import Encoder
from sentishift.encoders.sequences import packed_batches, padded

WIDTH, WINDOW = 64, 5
BATCH_TOKENS = 8192


class Reader(nn.Module):
    """From each token's vector to the text's logits."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.context = nn.Conv1d(WIDTH, WIDTH, WINDOW, padding=WINDOW // 2)
        self.output = nn.Linear(2 * WIDTH, classes)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        mask = mask[:, None]
        words = vectors.transpose(1, 2) * mask
        features = (self.context(words).relu() + words.relu()) * mask
        pooled = [features.amax(dim=2), features.sum(dim=2) / mask.sum(dim=2)]
        logits: Tensor = self.output(torch.cat(pooled, dim=1))
        return logits


@dataclass(frozen=True, eq=False)
class Student:
    checkpoint: Checkpoint
    """The tokenizer, each token's vector, the reader, and the confidence from which it answers."""

    @classmethod
    def of(cls, tokenizer: Checkpoint, vectors: Tensor, reader: Reader, sure_from: float) -> Self:
        weights = {name: each.numpy() for name, each in reader.state_dict().items()}
        own = Checkpoint({"sure_from": sure_from}, {"vectors": vectors.half().numpy()})
        return cls(
            own.with_part("tokenizer", tokenizer).with_part("reader", Checkpoint({}, weights))
        )

    @cached_property
    def _parts(self) -> tuple[Encoder, Tensor, Reader]:
        weights = self.checkpoint.part("reader").tensors
        with torch.device("meta"):
            reader = Reader(len(weights["output.bias"]))
        reader.load_state_dict({k: torch.tensor(each) for k, each in weights.items()}, assign=True)
        vectors = torch.tensor(self.checkpoint.tensors["vectors"]).float()
        return open_encoder(self.checkpoint.part("tokenizer")), vectors, reader

    def logits(self, texts: list[str]) -> Array:
        tokenizer, vectors, reader = self._parts
        tokens = tokenizer.tokenise(texts)
        logits = np.zeros((len(texts), reader.output.out_features))
        with torch.inference_mode():
            for rows in packed_batches(tokens, BATCH_TOKENS):
                ids, mask = map(torch.from_numpy, padded([tokens[row] for row in rows]))
                logits[rows] = reader(vectors[ids], mask).numpy()
        return logits

    def is_sure(self, logits: Array) -> NDArray[np.bool_]:
        return np.asarray(
            softmax(logits, axis=1).max(axis=1) >= self.checkpoint.settings["sure_from"]
        )
