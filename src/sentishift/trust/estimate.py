"""A fraction that is known only roughly."""

from dataclasses import dataclass

Z_90 = 1.645


@dataclass(frozen=True)
class Estimate:
    value: float
    deviation: float

    @property
    def interval(self) -> list[float]:
        """Meant to hold the truth nine times in ten."""
        margin = Z_90 * self.deviation
        return [max(0.0, self.value - margin), min(1.0, self.value + margin)]
