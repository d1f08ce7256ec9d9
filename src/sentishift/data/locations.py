"""Paths, folders, globs and URLs, as the files that they stand for."""

import glob
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

import fsspec

from sentishift.data import public
from sentishift.data.limits import check_size
from sentishift.data.unpacking import opener_for, plain_name, unpacked, unreadable
from sentishift.environment import without_credentials
from sentishift.errors import SentishiftError

NO_DATA = re.compile(r"(^|/)(\.|_|~\$)|(^|/)(readme|licen[cs]e)[^/]*$", re.IGNORECASE)
MAGIC_BYTES = 16


@dataclass(frozen=True)
class File:
    location: str

    @property
    def origin(self) -> str:
        """What messages call it."""
        return without_credentials(self.location)

    @property
    def name(self) -> PurePath:
        """Without its compression suffix."""
        return plain_name(PurePosixPath(self.origin) if is_url(self.location) else self._path)

    @property
    def _path(self) -> Path:
        return public.local_path(self.location)

    @property
    def _place(self) -> tuple[fsspec.AbstractFileSystem, str]:
        if is_url(self.location):
            system, path = fsspec.url_to_fs(self.location)
            return system, path
        return _local(str(self._path))

    @property
    def size(self) -> int:
        with _reaching(self.origin):
            system, path = self._place
            return int(system.size(path) or 0)

    def content(self) -> bytes:
        with _reaching(self.origin):
            system, path = self._place
            check_size(size := self.size, size, self.origin)
            return unpacked(system.cat_file(path), self.origin)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """Without its compression."""
        with _reaching(self.origin):
            system, path = self._place
            with system.open(path, "rb") as stream:
                opener = opener_for(stream.read(MAGIC_BYTES))
                stream.seek(0)
                yield opener(stream) if opener else stream


def is_url(location: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+.-]+://", location))


def holds_data(relative: str, suffixes: Collection[str]) -> bool:
    """Not hidden files, a spreadsheet's lock file, Spark's markers or a README."""
    return (
        not NO_DATA.search(relative) and plain_name(PurePath(relative)).suffix.lower() in suffixes
    )


def files_at(location: str, suffixes: Collection[str]) -> list[File]:
    """Of a folder or a glob, those with one of the suffixes: `part-2` before `part-10`."""
    origin = without_credentials(location)
    if public.is_public(location) or location.startswith(("http://", "https://")):
        return [File(location)]
    with _reaching(origin):
        system, path = fsspec.url_to_fs(location) if is_url(location) else _local(location)
        system.invalidate_cache()
        if system.isdir(path):
            found = [each for each in system.find(path) if holds_data(each[len(path) :], suffixes)]
        elif system.exists(path) or not glob.has_magic(path):
            return [File(location)]
        else:
            found = [
                each for each in system.glob(path) if holds_data(PurePath(each).name, suffixes)
            ]
    if not found:
        raise SentishiftError(
            f"{origin}: no such file, or none of {', '.join(suffixes)}. Check the path."
        )
    found.sort(key=lambda each: re.sub(r"\d+", lambda digits: digits[0].zfill(20), each))
    return [File(system.unstrip_protocol(each) if is_url(location) else each) for each in found]


def _local(location: str) -> tuple[fsspec.AbstractFileSystem, str]:
    return fsspec.filesystem("file"), Path(location).absolute().as_posix()


@contextmanager
def _reaching(origin: str) -> Iterator[None]:
    try:
        yield
    except SentishiftError:
        raise
    except FileNotFoundError as error:
        raise SentishiftError(f"{origin}: no such file. Check the path.") from error
    except Exception as error:  # Each of fsspec's back ends has errors of its own.
        raise unreadable(origin, error) from error
