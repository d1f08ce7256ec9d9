from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from sentishift.committee import Committee
from sentishift.data.records import LatentRows, Target
from sentishift.metrics import class_shares, confusion, reliability, score
from sentishift.scores import scores_frame

EXAMPLES, EXAMPLE_CHARACTERS = 3, 300
ROWS_AT_ONCE = 16_384


def evaluate(
    committee: Committee, target: Target, latents: LatentRows, labels: list[str | None]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The target's scored rows; its predicted shares, and accuracy where it has labels."""
    classes, count = committee.classes, len(target.texts)
    probabilities = np.vstack(
        [
            committee.predict_proba(latents[rows], target.texts[rows[0] : rows[-1] + 1])
            for rows in np.split(np.arange(count), range(ROWS_AT_ONCE, count, ROWS_AT_ONCE))
        ]
    )
    scores = scores_frame(probabilities, classes)
    predicted = scores["prediction"].tolist()
    test_labels = list(compress(labels, target.held_out))
    scores.insert(0, "text", target.texts)
    metrics = {
        "predicted_shares": class_shares(predicted, classes),
        "whole": score(labels, predicted, classes),
        "test": score(test_labels, list(compress(predicted, target.held_out)), classes),
        "confusion": confusion(labels, predicted, classes),
        "reliability": reliability(labels, probabilities, classes),
        "examples": _examples(scores.assign(confidence=probabilities.max(axis=1))),
    }
    return scores, metrics


def _examples(scores: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    ranked = scores.drop_duplicates("text").sort_values("confidence", kind="stable")
    ranked = ranked[["text", "prediction", "confidence"]]
    surest = ranked[::-1].groupby("prediction").head(EXAMPLES).sort_values("prediction")
    return {
        kind: [
            row
            | {
                "text": row["text"][:EXAMPLE_CHARACTERS],
                "is_cut": len(row["text"]) > EXAMPLE_CHARACTERS,
            }
            for row in rows.to_dict("records")
        ]
        for kind, rows in {"surest": surest, "least sure": ranked.head(EXAMPLES)}.items()
    }
