"""Where a grid's table starts, and whether with a header."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from sentishift.data import roles
from sentishift.data.label_values import could_be_a_label, tidy

ROWS_LOOKED_AT, ROWS_OF_A_TITLE = 200, 30
DIGIT = re.compile(r"\d")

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
    top = [n for n, count in enumerate(counts) if count][:ROWS_OF_A_TITLE]
    usual = max(Counter(filter(None, counts)).items(), key=lambda pair: pair[::-1])[0]
    # Narrower lines above an empty one sum the table up.
    gaps = [n for n in top[1:] if not counts[n - 1] and max(counts[:n]) < counts[n] >= usual]
    top = [n for n in top if not gaps or n >= gaps[0]]
    if (named := _named_header(rows, top, usual, hints)) is not None:
        return Layout(named, has_header=True, is_named=True)
    # A title, or a line such as "Shop, Berlin", fills fewer cells than the table under it.
    first = next((n for n in top if counts[n] >= usual or counts[n] > max(1, usual - 2)), top[0])
    if first and _heads_an_index(rows[first - 1], counts[first]) and not _is_data(rows, first - 1):
        return Layout(first - 1, has_header=True)
    if _is_data(rows, first):
        # Without a header there is hardly a title, only a row with an empty cell.
        return Layout(next(n for n in top if len(rows[n]) == len(rows[first])), has_header=False)
    is_under_a_title = counts[first + 1 : first + 2] == [usual] and _stands_out(rows, first + 1)
    return Layout(first + (is_under_a_title and usual > 1), has_header=True)


def _named_header(rows: Grid, top: list[int], usual: int, hints: Collection[str]) -> int | None:
    plain = roles.PLAIN_NAMES | set(map(roles.key, hints))
    keys = {n: [roles.key(cell) for cell in rows[n] if cell.strip()] for n in top}
    hits = {n: sum(key in plain or key in roles.ALL_USUAL for key in keys[n]) for n in top}

    def is_header(n: int) -> bool:
        is_plain = bool(plain.intersection(keys[n]))
        if len(keys[n]) == 1 and usual > 1:
            return _heads_an_index(rows[n], usual)
        if len(keys[n]) == 1:  # Further down, "Content" is somebody's answer.
            return n == top[0] or not filled(rows[n - 1]) or (is_plain and n in top[:3])
        return hits[n] > 1 or (is_plain and n == top[0]) or not _is_data(rows, n)

    headers = [n for n in top if hits[n] and is_header(n)]
    return max(
        headers, key=lambda n: (len(keys[n]) > 1, hits[n], "text" in keys[n], -n), default=None
    )


def _heads_an_index(row: Sequence[str], width: int) -> bool:
    """As pandas writes it, with a blank first cell."""
    return filled(row) == width - 1 > 0 and not row[0].strip()


def _columns(rows: Grid, start: int) -> Iterator[tuple[str, list[str]]]:
    """A row's filled cells, each with the filled ones below it."""
    below = [row for row in rows[start + 1 :] if row != rows[start]]
    for place, cell in enumerate(rows[start]):
        others = [row[place].strip() for row in below if place < len(row) and tidy(row[place])]
        if tidy(cell):
            yield cell.strip(), others


def _stands_out(rows: Grid, start: int) -> bool:
    """Whether a word stands above a column of numbers, dates or ids."""
    return any(
        not DIGIT.search(cell)
        and len(others) > 1
        and all(DIGIT.search(each) and len(each) < 40 for each in others)
        for cell, others in _columns(rows, start)
    )


def _is_data(rows: Grid, start: int) -> bool:
    first = [cell.strip() for cell in rows[start] if cell.strip()]
    if len(first) == 1 and all(filled(row) <= 1 for row in rows[start:]):
        # One word, or a question, names the column. Anything else is a review.
        return not re.fullmatch(r"[!-~]*\w|.*[?:]", first[0])
    if first == list(map(str, range(len(first)))) or _stands_out(rows, start):
        return False
    return any(
        _shape(cell) in set(map(_shape, others))
        or (could_be_a_label(cell) and all(map(could_be_a_label, others)))
        or (not cell.endswith(("?", ":")) and roles.is_prose([cell]) and roles.is_prose(others))
        for cell, others in _columns(rows, start)
    )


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
