"""Where a grid's table starts, and whether with a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from sentishift.data import roles
from sentishift.data.label_values import could_be_a_label

ROWS_LOOKED_AT, ROWS_OF_A_TITLE = 200, 30

Grid = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    start: int
    """The header's row, or the first of the data."""
    has_header: bool
    is_named: bool = False
    """Whether the header has a name that is usual, or that the user gave."""

    def form(self, rows: Grid) -> dict[str, object]:
        title_rows = sum(map(bool, map(filled, rows[: self.start])))
        return {"header": self.has_header, "title_rows": title_rows}


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_layout(rows: Grid, hints: Collection[str]) -> Layout:
    counts = [filled(row) for row in rows]
    if not any(counts):
        return Layout(len(rows), has_header=True)
    known = roles.ALL_USUAL | set(map(roles.key, hints))
    top = [n for n, count in enumerate(counts) if count][:ROWS_OF_A_TITLE]
    usual = max(Counter(filter(None, counts)).items(), key=lambda pair: pair[::-1])[0]
    # A title, or a line such as "Shop, Berlin", fills fewer cells than the table under it.
    first = next((n for n in top if counts[n] >= usual or counts[n] > max(1, usual - 2)), top[0])
    hits = {n: sum(roles.key(cell) in known for cell in rows[n]) for n in top}
    headers = [n for n in top if hits[n] and (n <= first or not _is_data(rows, n))]
    if headers:
        is_plainest = {n: "text" in map(roles.key, rows[n]) for n in headers}
        return Layout(
            max(headers, key=lambda n: (counts[n] > 1, hits[n], is_plainest[n], -n)), True, True
        )
    # A header with a blank first cell, as pandas writes it, looks like a title.
    if first and counts[first - 1] == counts[first] - 1 > 0 and not rows[first - 1][0].strip():
        first -= 1
    return Layout(first, has_header=not _is_data(rows, first))


def _is_data(rows: Grid, start: int) -> bool:
    first, below = [cell.strip() for cell in rows[start]], rows[start + 1 :]
    if filled(first) == 1 and all(filled(row) <= 1 for row in below):
        # One word, or a question, names the column. Anything else is a review.
        return not re.fullmatch(r"[!-~]*\w|.*[?:]", "".join(first))
    if [cell for cell in first if cell] == list(map(str, range(filled(first)))):
        return False
    for place, cell in enumerate(first):
        others = [row[place].strip() for row in below if place < len(row) and row[place].strip()]
        if cell and (cell in others or _shape(cell) in set(map(_shape, others))):
            return True
        if could_be_a_label(cell) and all(map(could_be_a_label, others)):
            return True
    return False


def _shape(cell: str) -> str:
    """Ids and dates differ only in their digits."""
    return re.sub(r"\d+", "0", cell[:100])


def as_frame(header: Sequence[str] | None, columns: Sequence[Sequence[str]]) -> pd.DataFrame:
    """Leaves out columns with neither name nor content, and names any without a header."""
    if not columns:
        return pd.DataFrame()
    names = header or [""] * len(columns)
    kept = [n for n, name in enumerate(names) if name.strip() or any(columns[n])]
    frame = pd.DataFrame(
        {n: pd.Series(columns[n], dtype=getattr(columns[n], "dtype", object)) for n in kept}
    )
    frame.columns = [names[n] for n in kept] if header else _names([columns[n] for n in kept])
    return frame


def _names(columns: Sequence[Sequence[str]]) -> list[str]:
    samples = [sample_of(cells) for cells in columns]
    names = [f"column_{number}" for number in range(1, len(columns) + 1)]
    labels = [n for n, cells in enumerate(samples) if roles.are_labels(cells) and len(columns) > 1]
    labels = [n for n in labels if all(map(could_be_a_label, samples[n]))] or labels
    wordy = [
        n
        for n, cells in enumerate(samples)
        if n not in labels and any(re.search(r"[^\W\d_]{2}", cell) for cell in cells)
    ]
    texts = [n for n in wordy if roles.is_prose(samples[n])] or wordy
    for name, places in {"label": labels, "text": texts if len(columns) > 1 else [0]}.items():
        if len(places) == 1:
            names[places[0]] = name
    return names


def sample_of(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells[:: len(cells) // ROWS_LOOKED_AT + 1] if cell.strip()]
