"""The peer that both speed benchmarks measure against: sentence-transformers with its defaults."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from sentishift.data.sheet import Sheet
from sentishift.presets import SMALL_ENCODER

Result = TypeVar("Result")

WARM_UP_TEXTS = 64


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def texts_of(locations: Sequence[str]) -> list[str]:
    return [text for location in locations for text in Sheet.read(location).column("text", None)]


def encode_with_peer(
    texts: list[str], name: str = SMALL_ENCODER
) -> tuple[NDArray[np.float32], float]:
    """The latents, and the seconds that they took with the model loaded and warm."""
    model = SentenceTransformer(name)
    prefixed = [f"query: {text}" for text in texts]
    model.encode(prefixed[:WARM_UP_TEXTS])
    return timed(lambda: np.asarray(model.encode(prefixed)))
