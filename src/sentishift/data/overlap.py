"""Recognises one review in two files, however each was tokenised or cased."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from sentishift.data.features import is_feature_row

TREEBANK_BRACKETS = r"-[lr][rsc]b-"
# Marks stay, since in many scripts they are the vowels; emoji's variation selectors do not.
NEITHER_LETTER_NOR_DIGIT = r"[^\pL\pN\pM]+|\x{FE0F}"


def comparable(texts: Sequence[str]) -> list[str]:
    """Signs, points and colons all matter in rows of features, so those stay as they are."""
    has_features = all(is_feature_row(text) for text in texts if text.strip())
    return list(texts) if has_features else normalise(texts)


def normalise(texts: Sequence[str]) -> list[str]:
    """Lower-case letters and digits; a text with none (only emoji, say) stands for itself."""
    folded = pc.utf8_lower(pc.utf8_normalize(pa.array(texts, pa.large_string()), "NFKC"))
    letters = pc.replace_substring_regex(folded, TREEBANK_BRACKETS, "")
    letters = pc.replace_substring_regex(letters, NEITHER_LETTER_NOR_DIGIT, "")
    return list(pc.if_else(pc.equal(letters, ""), folded, letters).to_pylist())
