"""A file's bytes, as text and as lines."""

import io

import chardet

from sentishift.errors import SentishiftError

# Only one of the Latin code pages, since a short file does not tell them apart.
ENCODINGS = [
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1251", "cp932", "euc_jis_2004", "gb18030", "cp949",
]  # fmt: skip


def encoding_of(content: bytes, origin: object) -> str:
    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, compat_names=False
    )
    if not found["encoding"]:
        raise SentishiftError(f"{origin}: is not text. Save it as CSV, JSON, Parquet or xlsx.")
    if not found["encoding"].startswith("utf"):
        _refuse_damaged_utf8(content, origin)
    return found["encoding"]


def _refuse_damaged_utf8(content: bytes, origin: object) -> None:
    """One cut character would otherwise have all the others read in a code page, and garbled."""
    sound = content.decode(errors="ignore")
    lost, special = len(content) - len(sound.encode()), len(sound.encode()) - len(sound)
    if special > 2 * lost:
        decode(content, origin, "utf-8")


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
