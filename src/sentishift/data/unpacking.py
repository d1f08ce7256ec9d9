"""A file's bytes without their compression, which is known by its first bytes."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from sentishift.data.limits import check_size
from sentishift.environment import without_credentials
from sentishift.errors import SentishiftError, one_line

OPENERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd": lambda packed: pa.CompressedInputStream(packed, "zstd"),
}
SUFFIXES = (".gz", ".gzip", ".bz2", ".xz", ".zst")
ZIP = b"PK\x03\x04"
CHUNK_BYTES = 2**23
READ_ERRORS = (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


def plain_name(path: PurePath) -> PurePath:
    """The path without its compression suffix."""
    suffix = path.suffix.lower()
    return (
        path.with_suffix("")
        if suffix in SUFFIXES or (suffix == ".zip" and "." in path.stem)
        else path
    )


def opener_for(start: bytes) -> Callable[[Any], Any] | None:
    return next((each for magic, each in OPENERS.items() if re.match(magic, start)), None)


def unpacked(content: bytes, origin: object) -> bytes:
    if not (opener := opener_for(content)):
        return content
    packed, whole = io.BytesIO(content), io.BytesIO()
    with opener(packed) as stream:
        while chunk := stream.read(CHUNK_BYTES):
            whole.write(chunk)
            # Against what has been read so far, so that a large bomb is refused as soon as a small.
            check_size(whole.tell(), packed.tell(), origin)
    return whole.getvalue()


def open_zip(content: bytes, origin: object) -> zipfile.ZipFile:
    """`zipfile` gives no more of a member than its stated size."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    check_size(sum(member.file_size for member in archive.infolist()), len(content), origin)
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise SentishiftError(f"{origin}: has a password. Unpack it first.")
    return archive


def unreadable(origin: object, error: Exception) -> SentishiftError:
    cause = without_credentials(one_line(error))
    return SentishiftError(
        f"{origin}: cannot be read ({cause}). Check the file, or export it again."
    )
