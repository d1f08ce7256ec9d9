from itertools import compress
from typing import Any

import pandas as pd

from sentishift.classifier import Classifier
from sentishift.data.records import Latents, Target
from sentishift.metrics import class_shares, score
from sentishift.scores import scores_frame


def evaluate(
    classifier: Classifier, target: Target, latents: Latents, labels: list[str | None]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The target's scored rows; its predicted shares, and accuracy where it has labels."""
    classes = classifier.classes
    scores = scores_frame(classifier.predict_proba(latents), classes)
    predicted = scores["prediction"].tolist()
    test_labels = list(compress(labels, target.held_out))
    metrics = {
        "class_shares": class_shares(predicted, classes),
        "whole": score(labels, predicted, classes),
        "test": score(test_labels, list(compress(predicted, target.held_out)), classes),
    }
    scores.insert(0, "text", target.texts)
    return scores, metrics
