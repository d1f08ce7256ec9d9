"""Recognises one review in two files, however each was tokenised or cased."""

import re
import unicodedata
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from sentishift.data.features import is_feature_row

TREEBANK_BRACKETS = re.compile(rb"-[lr][rsc]b-")
# Marks stay, since in many scripts they are the vowels; emoji's variation selectors do not.
OTHER_SIGNS = r"[^\pL\pN\pM\x00-\x7f]+|\x{FE0F}"
ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
NEVER_IN_UTF8 = b"\xff"
TEXTS_AT_ONCE = 4096


def comparable(texts: Sequence[str]) -> list[bytes]:
    """Signs, points and colons all matter in rows of features, so those stay as they are."""
    has_features = all(is_feature_row(text) for text in texts if text.strip())
    return list(map(str.encode, texts)) if has_features else normalise(texts)


def normalise(texts: Sequence[str]) -> list[bytes]:
    """Lower-case letters and digits; a text with none (only emoji, say) stands for itself."""
    starts = range(0, len(texts), TEXTS_AT_ONCE)
    return [key for start in starts for key in _keys(texts[start : start + TEXTS_AT_ONCE])]


def _keys(texts: Sequence[str]) -> list[bytes]:
    """ASCII is handled in one pass over all the bytes, ten times as fast as a pattern would."""
    plain = list(texts)
    if others := [row for row, text in enumerate(plain) if not text.isascii()]:
        folded = pa.array([unicodedata.normalize("NFKC", plain[row]) for row in others])
        letters = pc.replace_substring_regex(pc.utf8_lower(folded), OTHER_SIGNS, "")
        for row, text in zip(others, letters.to_pylist(), strict=True):
            plain[row] = text
    together = TREEBANK_BRACKETS.sub(b"", NEVER_IN_UTF8.join(map(str.encode, plain)).lower())
    keys = together.translate(None, ASCII_SIGNS).split(NEVER_IN_UTF8)
    return [
        key or unicodedata.normalize("NFKC", text).lower().encode()
        for key, text in zip(keys, texts, strict=True)
    ]
