"""A file's bytes, as text and as lines."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path

from sentishift.errors import SentishiftError, one_line

DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
READ_ERRORS = (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error)


def plain_name(path: Path) -> Path:
    """The path without its compression suffix."""
    return path.with_suffix("") if path.suffix.lower() in DECOMPRESSORS else path


def content_of(path: Path) -> bytes:
    try:
        return DECOMPRESSORS.get(path.suffix.lower(), bytes)(path.read_bytes())
    except READ_ERRORS as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: Exception) -> SentishiftError:
    return SentishiftError(
        f"{path}: cannot be read ({one_line(error)}). Check the file, or export it again."
    )


def decode(content: bytes, path: Path, encoding: str = "utf-8-sig") -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SentishiftError(
            f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8 ('CSV UTF-8' in Excel)."
        ) from error


def numbered_lines(text: str) -> list[tuple[int, str]]:
    # Not `splitlines`, which also breaks at U+0085 and U+2028 inside reviews.
    lines = enumerate(io.StringIO(text, newline=None), start=1)
    return [(number, line) for number, line in lines if line.strip()]
