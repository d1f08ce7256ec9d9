"""A file's bytes, as text and as lines."""

import io

import chardet

from sentishift.errors import SentishiftError

ERAS = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC


def encoding_of(content: bytes, origin: object) -> str:
    found = chardet.detect(
        content,
        encoding_era=ERAS,
        max_bytes=len(content) + 1,
        prefer_superset=True,
        exclude_encodings=["utf-7"],  # Plain ASCII can pass for it.
    )
    if not found["encoding"]:
        raise SentishiftError(f"{origin}: is not text. Save it as CSV, JSON, Parquet or xlsx.")
    return found["encoding"]


def decode(content: bytes, origin: object, encoding: str | None = None) -> str:
    try:
        return content.decode(encoding or encoding_of(content, origin))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SentishiftError(
            f"{origin}, line {line}: not {error.encoding} text, as the rest is. Save the file as "
            "UTF-8 ('CSV UTF-8' in Excel)."
        ) from error


def numbered_lines(text: str) -> list[tuple[int, str]]:
    # Not `splitlines`, which also breaks at U+0085 and U+2028 inside reviews.
    lines = enumerate(io.StringIO(text, newline=None), start=1)
    return [(number, line) for number, line in lines if line.strip()]
