"""Scores of predictions."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_NAMED_LABELS = 10
RELIABILITY_BINS, LEAST_ROWS_A_BIN = 10, 15


def class_shares(predicted: Sequence[str], classes: Sequence[str]) -> dict[str, float]:
    counts = Counter(predicted)
    return {name: counts[name] / len(predicted) for name in classes}


def score(
    labels: Sequence[str | None], predicted: Sequence[str], classes: Sequence[str]
) -> dict[str, Any]:
    """Scores the rows whose label is one of `classes`. Other labels are counted and named."""
    pairs = [
        (label, guess)
        for label, guess in zip(labels, predicted, strict=True)
        if label is not None and label in classes
    ]
    unknown = Counter(label for label in labels if label is not None and label not in classes)
    hits = Counter(label for label, guess in pairs if label == guess)
    mentions = Counter(name for pair in pairs for name in pair)
    return {
        "rows": len(pairs),
        "accuracy": hits.total() / len(pairs) if pairs else None,
        "macro_f1": fmean(2 * hits[name] / n for name, n in mentions.items()) if pairs else None,
        "rows_with_unknown_label": unknown.total(),
        "unknown_labels": [label for label, _ in unknown.most_common(MAX_NAMED_LABELS)],
    }


def confusion(
    labels: Sequence[str | None], predicted: Sequence[str], classes: Sequence[str]
) -> list[list[int]]:
    """True classes down, predicted ones across."""
    counts = Counter(zip(labels, predicted, strict=True))
    return [[counts[label, guess] for guess in classes] for label in classes]


def reliability(
    labels: Sequence[str | None], probabilities: NDArray[np.float64], classes: Sequence[str]
) -> list[list[float]]:
    """Mean confidence and accuracy in bins of equally many labelled rows."""
    rows = [row for row, label in enumerate(labels) if label in classes]
    confidence = probabilities[rows].max(axis=1)
    hits = np.take(classes, probabilities[rows].argmax(axis=1)) == [labels[row] for row in rows]
    bins = min(RELIABILITY_BINS, len(rows) // LEAST_ROWS_A_BIN)
    parts = np.array_split(np.argsort(confidence, kind="stable"), bins) if bins else []
    return [[float(confidence[part].mean()), float(hits[part].mean())] for part in parts]
