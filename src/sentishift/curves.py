"""Loss curves, short enough to store as JSON and log in a few requests."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

POINTS = 50

Curves = dict[str, list[list[float]]]
"""For each loss, [step, mean value since the previous point] pairs."""


class CurveRecorder:
    def __init__(self) -> None:
        self._values: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, losses: Mapping[str, float]) -> None:
        for name, value in losses.items():
            self._values[name].append(value)

    def curves(self) -> Curves:
        return {name: _thinned(values) for name, values in self._values.items()}


def _thinned(values: list[float]) -> list[list[float]]:
    width = -(-len(values) // POINTS)
    return [
        [min(start + width, len(values)), fmean(values[start : start + width])]
        for start in range(0, len(values), width)
    ]
