"""All that can be said of a file's rows from their scores, in the form that users get."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sentishift.trust import verdict
from sentishift.trust.estimate import Estimate
from sentishift.trust.mixture import Mixture

if TYPE_CHECKING:
    from sentishift.data.languages import Languages


def distance_concerns(
    mixture: Mixture, languages: Languages, is_multilingual: bool
) -> list[verdict.Concern]:
    return [
        *verdict.about_sources(mixture.gauge),
        *verdict.about_languages(languages.new_in_target, is_multilingual),
        *verdict.about_scores(mixture.gauge, mixture.scores),
    ]


def survey(
    mixture: Mixture, languages: Languages, is_multilingual: bool, accuracy: Estimate | None = None
) -> dict[str, Any]:
    rows, shares = len(mixture.scores), mixture.shares()
    by_class = dict(zip(mixture.gauge.head.classes, shares, strict=True))
    concerns = distance_concerns(mixture, languages, is_multilingual)
    concerns += verdict.about_evidence(mixture.gauge, rows, shares)
    concerns += verdict.about_labels(mixture.misfit())
    found = {
        "rows": rows,
        "class_shares": {name: each.value for name, each in by_class.items()},
        "class_share_intervals": {name: each.interval for name, each in by_class.items()},
    }
    if accuracy:
        concerns += verdict.about_accuracy(accuracy.value)
        found |= {
            "estimated_accuracy": accuracy.value,
            "estimated_accuracy_interval": accuracy.interval,
        }
    return found | {"verdict": verdict.verdict(concerns)}
