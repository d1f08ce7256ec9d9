"""What the figures share. None of it needs a display."""

import io
from typing import Any

from matplotlib.figure import Figure


def panels(rows: int, columns: int, title: str, shared: bool = False) -> tuple[Figure, Any]:
    figure = Figure(figsize=(max(7, 3.2 * columns), 0.6 + 2.9 * rows), layout="constrained")
    figure.suptitle(title)
    return figure, figure.subplots(rows, columns, squeeze=False, sharex=shared, sharey=shared)


def as_png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=90)
    return buffer.getvalue()
