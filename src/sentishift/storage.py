"""Files that are either written whole or left as they were."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sentishift.errors import SentishiftError, one_line


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that takes the place of `path` once the block succeeds."""
    scratch = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise SentishiftError(
            f"{path}: cannot be written ({one_line(error)}). Choose another place."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()
