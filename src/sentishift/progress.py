"""Progress bars on standard error, shown only for work that takes a while."""

import sys
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    if (len(items) if isinstance(items, Sized) else total) in (0, 1):
        yield from items
        return
    # A log file keeps every redraw, so it gets few of them.
    interval = 0.2 if sys.stderr.isatty() else 15
    yield from tqdm(
        items,
        desc=description,
        total=total,
        leave=None,
        delay=1,
        mininterval=interval,
        maxinterval=interval,
    )
