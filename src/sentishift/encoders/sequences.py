"""Token sequences: cutting them, and batching them."""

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


def padded(tokens: Tokens, pad: int = 0) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The ids, and which of them are no padding."""
    lengths = np.array([len(ids) for ids in tokens])
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, pad, np.int64)
    ids[mask] = np.concatenate(tokens)
    return ids, mask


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


def packed_batches(tokens: Tokens, budget: int) -> list[NDArray[np.int64]]:
    """Of about `budget` tokens each, by length, and without the empty sequences."""
    lengths = np.fromiter(map(len, tokens), np.int64, len(tokens))
    rows = np.argsort(lengths, kind="stable")[np.count_nonzero(lengths == 0) :]
    numbers = (np.cumsum(lengths[rows]) - 1) // budget
    return np.split(rows, np.flatnonzero(np.diff(numbers)) + 1) if len(rows) else []


def distinct(tokens: Tokens) -> tuple[Tokens, list[int]]:
    """Each sequence once, and every row's place among those."""
    seen: dict[bytes, int] = {}
    places = [seen.setdefault(ids.tobytes(), len(seen)) for ids in tokens]
    return [np.frombuffer(key, np.int32) for key in seen], places


def encode_in_batches(
    tokens: Tokens,
    encode: Callable[[NDArray[np.int32]], NDArray[np.float32]],
    width: int,
    budget: int,
) -> NDArray[np.float32]:
    """In batches of equal length. A repeated sequence is encoded once; an empty one gets zeros."""
    unique, places = distinct(tokens)
    latents = np.zeros((len(unique), width), dtype=np.float32)
    for rows in progress(equal_length_batches(unique, range(len(unique)), budget), "Encoding"):
        latents[rows] = encode(np.stack([unique[row] for row in rows]))
    return latents[places]
