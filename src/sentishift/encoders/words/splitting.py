"""Splits text into lower-case words. Japanese, which has no spaces, goes through Sudachi."""

import re
import unicodedata
from functools import cache
from typing import Any

JAPANESE = r"\u3005\u3040-\u30ff\u3400-\u9fff"
MARKS = r"\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0eff"
# Sudachi refuses long input, so a run of Japanese is taken a thousand characters at a time.
WORD = re.compile(rf"([{JAPANESE}]{{1,1000}})|(n't|(?:(?!n't)[^\W_{JAPANESE}]|[{MARKS}])+|[!?])")


def words_of(text: str) -> list[str]:
    plain = (
        unicodedata.normalize("NFKC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    )
    words = []
    for japanese, word in WORD.findall(plain):
        if japanese:
            # One for each use, since a server's threads cannot share it.
            segmenter = _dictionary().tokenizer(fields={"surface"})
            words += [morpheme.surface() for morpheme in segmenter.tokenize(japanese)]
        else:
            words.append(word)
    return words


@cache
def _dictionary() -> Any:
    import sudachipy

    return sudachipy.Dictionary(dict="small")
