"""A table's results beside the paper's, as Markdown, which also reads well in a terminal."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

from sentishift.benchmark.suite import Table

MARK = "‡"


def markdown(table: Table, rows: list[dict[str, Any]]) -> str:
    header = ["%", *rows[0]["targets"], "mean"]
    lines = [header, *(line for row in rows for line in _lines(row, table.whole_line))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    grid = [f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines]
    return "\n".join([table.title, "", *grid, "", *_notes(table, rows), ""])


def _lines(row: dict[str, Any], whole_line: str | None) -> Iterator[list[str]]:
    targets = row["targets"].values()
    yield [
        f"{row['name']} {MARK}" if row["uses_target_labels"] else row["name"],
        *(_percent(each["accuracy"], each["deviation"]) for each in targets),
        _percent(row["mean_accuracy"], row["deviation"]),
    ]
    if whole_line and row["whole_domain_accuracy"] is not None:
        whole = [each["whole_domain_accuracy"] for each in [*targets, row]]
        yield [f"  *{whole_line}*", *map(_percent, whole)]
    if None not in (paper := [each["paper"] for each in targets]):
        yield ["  *paper*", *map(_percent, [*paper, fmean(paper)])]


def _percent(value: float, deviation: float | None = None) -> str:
    return f"{100 * value:.1f}" + ("" if deviation is None else f" ± {100 * deviation:.1f}")


def _notes(table: Table, rows: list[dict[str, Any]]) -> Iterator[str]:
    seeds = max(row["seeds"] for row in rows)
    if seeds > 1:
        yield f"- ± is the deviation over {seeds} seeds, on one encoder; other rows have one."
    if (encoder := table.encoder).name == "bilstm":
        teacher = encoder.vectors.teacher
        origin = "read from files" if encoder.vectors.files else "trained on the reviews"
        yield (
            f"- The autoencoder had only {encoder.autoencoder.steps} steps. Its word vectors were "
            f"{f'distilled from {teacher}' if teacher else origin}."
        )
    if any(row["uses_target_labels"] for row in rows):
        yield f"- {MARK} uses the target's labels, to train or to choose the best source."
    for row in rows:
        if gain := row.get("gain"):
            test, whole = (
                f"{100 * gain[part]['mean']:+.1f} ± {100 * gain[part]['margin']:.1f}"
                for part in ("test", "whole")
            )
            moved = f" G moves a row by {row['movement']:.0%}." if "movement" in row else ""
            yield (
                f"- {row['name']} over {gain['over']}, paired, with 95% margins: {test} points; "
                f"on whole domains {whole}.{moved}"
            )
