"""A trained model's reading of any file: its class shares, and the rows most worth labelling."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentishift.classifier import Array
from sentishift.data.languages import Languages, language_shares
from sentishift.data.overlap import comparable
from sentishift.trust.gauge import Gauge
from sentishift.trust.mixture import Mixture
from sentishift.trust.survey import survey

# Sure rows keep some chance, since only they can show that the model is surely wrong.
LEAST_DOUBT = 0.002


def shares_of(
    gauge: Gauge,
    scores: Array,
    texts: list[str],
    groups: Sequence[str] | None,
    source_languages: dict[str, float],
    is_multilingual: bool,
) -> dict[str, Any]:
    """Each group is estimated on its own, so nothing pulls it towards the others."""

    def of_rows(rows: NDArray[np.int64]) -> dict[str, Any]:
        languages = Languages(source_languages, language_shares([texts[row] for row in rows]))
        return survey(Mixture(gauge, scores[rows]), languages, is_multilingual)

    whole = of_rows(np.arange(len(texts)))
    if groups is None:
        return whole
    members = pd.Series(groups).groupby(list(groups), sort=False).indices
    return whole | {"groups": {str(name): of_rows(rows) for name, rows in members.items()}}


def worth_labelling(
    probabilities: Array, texts: Sequence[str], count: int, seed: int
) -> NDArray[np.int64]:
    """Distinct texts, drawn by how unsure the model is of them, in a random order."""
    distinct = ~pd.Series(comparable(texts)).duplicated().to_numpy()
    rows = np.flatnonzero(distinct & ~np.isnan(probabilities).any(axis=1))
    if not len(rows):
        return rows
    doubt = 1 - (probabilities[rows] ** 2).sum(axis=1) + LEAST_DOUBT
    random = np.random.default_rng(seed)
    drawn = random.choice(rows, min(count, len(rows)), replace=False, p=doubt / doubt.sum())
    return random.permutation(drawn)
