"""Encodes any number of rows in bounded memory, and none that this encoder has encoded before."""

import hashlib
import logging
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sentishift.data.latent_files import LatentFile
from sentishift.data.overlap import short_hashes
from sentishift.data.records import Latents, Tokens, latents_to_table, tokens_from_table
from sentishift.encoders import SPARSE_ENCODERS
from sentishift.encoders.base import Encoder
from sentishift.errors import SentishiftError
from sentishift.progress import progress

ROWS_AT_ONCE = 4096


def maker_of(encoder: Encoder, code: str) -> str | None:
    """None if its latents are quicker made than found."""
    if encoder.checkpoint.settings["kind"] in SPARSE_ENCODERS:
        return None
    return hashlib.sha256(
        f"{encoder.checkpoint.digest}{encoder.precision}{code}".encode()
    ).hexdigest()


def encode(encoder: Encoder, rows: pa.Table, earlier: Iterable[LatentFile]) -> Iterator[pa.Table]:
    """`rows` has a column of `tokens` or of `text`. Each latent's key is a hash of its tokens."""
    files, reused = list(earlier), 0
    for start in progress(range(0, len(rows), ROWS_AT_ONCE), "All rows"):
        part = rows.slice(start, ROWS_AT_ONCE)
        is_text = "text" in part.column_names
        tokens = encoder.tokenise(part["text"].to_pylist()) if is_text else tokens_from_table(part)
        keys = short_hashes(ids.tobytes() for ids in tokens)
        latents, found = _latents(encoder, tokens, keys, files)
        reused += found
        yield latents_to_table(latents).append_column("key", pa.array(keys))
    if reused:
        logging.getLogger(__name__).info(
            "Encoded %d new rows, and reused %d.", len(rows) - reused, reused
        )


def _latents(
    encoder: Encoder, tokens: Tokens, keys: NDArray[np.int64], files: list[LatentFile]
) -> tuple[Latents, int]:
    """And how many of them were found."""
    missing, places, parts = np.arange(len(keys)), [], []
    for file in list(files):
        if not len(missing):
            break
        try:
            at = file.rows_by_key.index.get_indexer(keys[missing])
            if (is_there := at >= 0).any():
                parts.append(file[file.rows_by_key.to_numpy()[at[is_there]]])
                places.append(missing[is_there])
                missing = missing[~is_there]
        except SentishiftError:  # A file that is gone or damaged only means more to encode.
            files.remove(file)
    if not parts:
        return encoder.encode(tokens), 0
    if len(missing):
        parts.append(encoder.encode([tokens[row] for row in missing]))
    order = np.argsort(np.concatenate([*places, missing]))
    return np.vstack(parts)[order], len(keys) - len(missing)
