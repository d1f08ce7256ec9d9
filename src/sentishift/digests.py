"""Hashes of files and of the project's own code."""

import hashlib
from collections.abc import Collection
from pathlib import Path


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def code_sha256(*folders: Path, without: Collection[str] = ()) -> str:
    """The same from a checkout, with either kind of line ending, and from a wheel."""
    digest = hashlib.sha256()
    for folder in folders:
        for path in sorted(folder.rglob("*.py"), key=Path.as_posix):
            if path.relative_to(folder).parts[0] not in without:
                digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()
