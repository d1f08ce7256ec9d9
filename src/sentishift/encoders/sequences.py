"""Token sequences: cutting them, and batching them without padding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sentishift.progress import progress

if TYPE_CHECKING:
    from sentishift.data.records import Tokens


def shorten(ids: NDArray[np.int32], limit: int) -> NDArray[np.int32]:
    """Cuts the middle out, since reviews often give their verdict last."""
    if len(ids) <= limit:
        return ids
    return np.concatenate([ids[: limit // 2], ids[limit // 2 - limit :]])


def equal_length_batches(
    tokens: Tokens, rows: Iterable[int], budget: int
) -> list[NDArray[np.int64]]:
    by_length = defaultdict(list)
    for row in rows:
        by_length[len(tokens[row])].append(row)
    return [
        batch
        for length, alike in by_length.items()
        if length
        for batch in np.array_split(alike, -(-len(alike) // max(1, budget // length)))
    ]


def encode_in_batches(
    tokens: Tokens,
    encode: Callable[[NDArray[np.int32]], NDArray[np.float32]],
    width: int,
    budget: int,
) -> NDArray[np.float32]:
    """A repeated sequence is encoded once, and an empty one gets zeros."""
    first_seen: dict[bytes, int] = {}
    originals = [first_seen.setdefault(ids.tobytes(), row) for row, ids in enumerate(tokens)]
    latents = np.zeros((len(tokens), width), dtype=np.float32)
    for rows in progress(equal_length_batches(tokens, first_seen.values(), budget), "Encoding"):
        latents[rows] = encode(np.stack([tokens[row] for row in rows]))
    return latents[originals]
