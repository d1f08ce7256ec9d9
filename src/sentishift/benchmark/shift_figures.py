"""WDIRL's Figures 1 and 2, drawn from a table's results."""

from collections import defaultdict
from typing import Any

from matplotlib.figure import Figure

from sentishift.benchmark.plotting import panels
from sentishift.benchmark.suite import Table


def gain_by_shift(table: Table, results: list[dict[str, Any]]) -> Figure:
    """The first row is the baseline, and targets are named like `books-dvd-90`."""
    baseline, *others = results
    pairs: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for target in baseline["targets"]:
        pair, _, percent = target.rpartition("-")
        pairs[pair][int(percent)] = target
    figure, (axes,) = panels(1, len(pairs), f"Relative gain over {baseline['name']}", shared=True)
    for panel, (pair, targets) in zip(axes, pairs.items(), strict=True):
        for row in others:
            gains = [
                100 * (_accuracy(row, target) / _accuracy(baseline, target) - 1)
                for target in targets.values()
            ]
            panel.plot(list(targets), gains, marker="o", label=row["name"])
        panel.axhline(0, color="grey", lw=0.8)
        panel.set(title=pair, xlabel="positive rows in the target, %")
    axes[0].set(ylabel="gain, % of its accuracy")
    axes[0].legend()
    return figure


def start_of_w(table: Table, results: list[dict[str, Any]]) -> Figure:
    """Rows with given starting shares make the curve, and each other row a level line."""
    starts = {
        row.name: 100 * shares["positive"] / sum(shares.values())
        for row in table.rows
        if (shares := row.method.wdirl.shares)
    }
    started = [row for row in results if row["name"] in starts]
    levels = [row for row in results if row["name"] not in starts]
    figure, (axes,) = panels(1, len(table.targets), "Accuracy against the start of w")
    for panel, target in zip(axes, table.targets, strict=True):
        curve = [100 * _accuracy(row, target) for row in started]
        panel.plot(list(starts.values()), curve, marker="o", label="given start")
        for number, row in enumerate(levels, start=1):
            level = 100 * _accuracy(row, target)
            panel.axhline(level, color=f"C{number}", ls="--", label=row["name"])
        panel.set(title=target, xlabel="starting positive share, %")
    axes[0].set(ylabel="accuracy, %")
    axes[0].legend(fontsize="small")
    return figure


def _accuracy(row: dict[str, Any], target: str) -> float:
    return float(row["targets"][target]["accuracy"])


DRAWN_FROM_RESULTS = {"gain-by-shift": gain_by_shift, "start-of-w": start_of_w}
