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
        """A loss may set in late, but then lasts to the end."""
        for name, value in losses.items():
            self._values[name].append(value)

    def curves(self) -> Curves:
        steps = max(map(len, self._values.values()), default=0)
        return {name: _thinned(each, steps - len(each)) for name, each in self._values.items()}


def _thinned(values: list[float], first_step: int) -> list[list[float]]:
    width = -(-len(values) // POINTS)
    return [
        [first_step + min(start + width, len(values)), fmean(values[start : start + width])]
        for start in range(0, len(values), width)
    ]
