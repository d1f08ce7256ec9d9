"""One language's word vectors, and the stored form of several languages'."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sentishift.checkpoint import Checkpoint, tensor_to_text, text_to_tensor

Matrix: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class WordVectors:
    words: list[str]
    """The most frequent first."""
    matrix: Matrix

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}


def to_checkpoint(languages: dict[str, WordVectors]) -> Checkpoint:
    tensors: dict[str, NDArray[Any]] = {}
    for name, vectors in languages.items():
        words = text_to_tensor(json.dumps(vectors.words))
        tensors |= {f"words/{name}": words, f"vectors/{name}": vectors.matrix}
    return Checkpoint({"languages": list(languages)}, tensors)


def from_checkpoint(checkpoint: Checkpoint) -> dict[str, WordVectors]:
    tensors = checkpoint.tensors
    return {
        name: WordVectors(
            json.loads(tensor_to_text(tensors[f"words/{name}"])), tensors[f"vectors/{name}"]
        )
        for name in checkpoint.settings["languages"]
    }


def unit_length(matrix: Matrix) -> Matrix:
    return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-12))
