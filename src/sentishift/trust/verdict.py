"""Says in plain words whether a model's figures for a file can be relied on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sentishift.classifier import Array
from sentishift.trust.estimate import Estimate
from sentishift.trust.gauge import Gauge

GOOD, CAUTION, UNTRUSTED = "good", "caution", "untrusted"
HEADLINES = {
    GOOD: "Fit to use",
    CAUTION: "Use with care",
    UNTRUSTED: "Do not trust",
}
# Against the sources' own. Reviews of other products reach 0.7; manuals, code and logs do not.
STRENGTH = {UNTRUSTED: 0.55, CAUTION: 0.68}
LEAST_SPREAD = 0.5
ROWS_TO_JUDGE_BY, FEW_ROWS, FEW_HELD_OUT_ROWS = 20, 100, 25
WIDE_INTERVAL, LOW_ACCURACY = 0.2, 0.75
# In deviations, in spreads of a class, and as a share of the labels.
CLEAR, EVIDENT_PARTING, GRAVE_MISFIT = 2.5, 1.0, 0.2
CHECK_BY_HAND = "Label some rows (sentishift suggest-labels) to find out."


@dataclass(frozen=True)
class Concern:
    level: str
    reason: str


def verdict(concerns: list[Concern]) -> dict[str, object]:
    order = list(HEADLINES)
    ranked = sorted(concerns, key=lambda each: -order.index(each.level))
    level = ranked[0].level if ranked else GOOD
    return {"level": level, "headline": HEADLINES[level], "reasons": [c.reason for c in ranked]}


def amended(given: dict[str, Any], concerns: list[Concern]) -> dict[str, object]:
    earlier = [Concern(given["level"], reason) for reason in given["reasons"]]
    return verdict(earlier + [each for each in concerns if each.reason not in given["reasons"]])


def about_scores(gauge: Gauge, scores: Array) -> list[Concern]:
    """Text that holds no opinion scores near the middle, or all alike."""
    if len(scores) < ROWS_TO_JUDGE_BY:
        return []
    anchors = gauge.anchors.reshape(-1, scores.shape[1])
    ours, theirs = (
        np.quantile(np.linalg.norm(each - anchors.mean(axis=0), axis=1), 0.9)
        for each in (scores, anchors)
    )
    strength = ours / (theirs or 1.0)
    is_flat = scores.std(axis=0).max() < LEAST_SPREAD * gauge.anchors.std(axis=1).mean()
    if is_flat or strength < STRENGTH[UNTRUSTED]:
        reason = (
            "These texts are too far from every source: little in them tells the classes apart. "
            "They may not be reviews, or be in another language. Add a source that resembles them."
        )
        return [Concern(UNTRUSTED, reason)]
    if strength < STRENGTH[CAUTION]:
        reason = f"These texts show their class less clearly than the sources. {CHECK_BY_HAND}"
        return [Concern(CAUTION, reason)]
    return []


def about_sources(gauge: Gauge) -> list[Concern]:
    centres = gauge.anchors.mean(axis=1)
    parting = np.linalg.norm(centres[:, None] - centres, axis=2).max()
    if parting > min(CLEAR * (2 / gauge.rows) ** 0.5, EVIDENT_PARTING):
        return []
    reason = (
        "Even on the sources, the model is not clearly better than a guess. Check their labels."
    )
    return [Concern(UNTRUSTED, reason)]


def about_labels(misfit: Estimate) -> list[Concern]:
    if misfit.value > -CLEAR * misfit.deviation:
        return []
    reason = (
        "The labels that were handed over contradict the sources more often than chance allows. "
        "Check that both mean the same by each class."
    )
    return [Concern(UNTRUSTED if misfit.value < -GRAVE_MISFIT else CAUTION, reason)]


def about_languages(new: list[str], is_multilingual: bool) -> list[Concern]:
    if not new:
        return []
    start = f"The text is in another language than the sources ({', '.join(new[:3])})"
    if is_multilingual:
        return [Concern(CAUTION, f"{start}, so the estimates are less sure. {CHECK_BY_HAND}")]
    remedy = "Train without naming an encoder, which then picks a multilingual one."
    return [Concern(UNTRUSTED, f"{start}, which is too far for this encoder. {remedy}")]


def about_evidence(gauge: Gauge, rows: int, shares: list[Estimate]) -> list[Concern]:
    reasons = []
    if gauge.rows < FEW_HELD_OUT_ROWS:
        reasons.append("The sources have too few rows of a class to calibrate well. Add some.")
    if rows < FEW_ROWS:
        reasons.append(f"With {rows} rows, the estimates are rough.")
    elif any(high - low > WIDE_INTERVAL for low, high in (each.interval for each in shares)):
        reasons.append(f"The class shares are known only roughly. {CHECK_BY_HAND}")
    return [Concern(CAUTION, reason) for reason in reasons]


def about_accuracy(accuracy: float) -> list[Concern]:
    reason = "More than one prediction in four is likely to be wrong. Add a closer source."
    return [Concern(CAUTION, reason)] if accuracy < LOW_ACCURACY else []
