"""Recognises one review in two files, however each was tokenised or cased."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sentishift.data.features import is_feature_row

TREEBANK_BRACKETS = re.compile(rb"-[lLrR][rRsScC][bB]-")
# Marks stay, since in many scripts they are the vowels; emoji's variation selectors do not.
OTHER_SIGNS = r"[^\pL\pN\pM\x00-\x7f]+|\x{FE0F}"
ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
LOWER_CASE = bytes(range(256)).lower()
NEVER_IN_UTF8 = 0xFF
TEXTS_AT_ONCE = 100_000


def comparable(texts: Sequence[str]) -> list[bytes]:
    return list(keys_of(pa.chunked_array([texts], pa.large_string())).to_pylist())


def text_keys(texts: Sequence[str]) -> NDArray[np.int64]:
    """`comparable`, as numbers that can be stored without the text."""
    return short_hashes(comparable(texts))


def short_hashes(contents: Iterable[bytes]) -> NDArray[np.int64]:
    digests = b"".join(hashlib.blake2b(each, digest_size=8).digest() for each in contents)
    return np.frombuffer(digests, "<i8")


def keys_of(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Lower-case letters and digits; a text with none (only emoji, say) stands for itself.

    Signs, points and colons all matter in rows of features, so those stay as they are.
    """
    if all(is_feature_row(text.as_py()) for text in texts):
        return texts.cast(pa.large_binary())
    starts = range(0, len(texts), TEXTS_AT_ONCE)
    return pa.chunked_array([_keys(texts.slice(n, TEXTS_AT_ONCE).combine_chunks()) for n in starts])


def normalise(texts: Sequence[str]) -> list[bytes]:
    """As `comparable`, but takes even rows of features for text."""
    return list(_keys(pa.array(texts, pa.large_string())).to_pylist()) if len(texts) else []


def _keys(texts: pa.Array) -> pa.Array:
    """ASCII is handled in one pass over all the bytes, many times as fast as a pattern would."""
    is_other = pc.invert(pc.string_is_ascii(texts))
    letters = pc.replace_substring_regex(_folded(texts.filter(is_other)), OTHER_SIGNS, "")
    plain = pc.replace_with_mask(texts, is_other, letters).cast(pa.large_binary())
    one_list = pa.LargeListArray.from_arrays([0, len(plain)], plain)
    together = pc.binary_join(one_list, pa.scalar(bytes([NEVER_IN_UTF8]), plain.type))[0].as_py()
    stripped = TREEBANK_BRACKETS.sub(b"", together).translate(LOWER_CASE, ASCII_SIGNS)
    ends = np.flatnonzero(np.frombuffer(stripped, np.uint8) == NEVER_IN_UTF8)
    offsets = np.concatenate([[0], ends - np.arange(len(ends)), [len(stripped) - len(ends)]])
    buffers = [
        None,
        pa.py_buffer(offsets),
        pa.py_buffer(stripped.replace(bytes([NEVER_IN_UTF8]), b"")),
    ]
    keys = pa.Array.from_buffers(plain.type, len(plain), buffers)
    if (is_empty := np.diff(offsets) == 0).any():
        return pc.replace_with_mask(
            keys, is_empty, _folded(texts.filter(is_empty)).cast(plain.type)
        )
    return keys


def _folded(texts: pa.Array) -> pa.Array:
    # Python's NFKC is quicker than Arrow's, as it skips text that is in that form already.
    folded = [unicodedata.normalize("NFKC", text) for text in texts.to_numpy(zero_copy_only=False)]
    return pc.utf8_lower(pa.array(folded, pa.large_string()))
