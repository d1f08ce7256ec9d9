"""Harm, class shares and estimated accuracy, on whole domains resampled to other class shares."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from encoded import Task, arguments, measured
from numpy.typing import NDArray
from quapy.method import aggregative
from rivals import logistic_regression

from sentishift.auto.adapting import Adapted
from sentishift.config.fitting import FitConfig
from sentishift.data.holdout import held_out
from sentishift.data.records import Sources, Target
from sentishift.methods import AUTO, BASELINE
from sentishift.methods.contract import Labelled, Problem, Unlabelled
from sentishift.methods.loop import start
from sentishift.stages.train import train
from sentishift.trust.later_files import worth_labelling

SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
MOST_ROWS, LABELS_HANDED_OVER = 2000, 100
QUANTIFIERS = {
    "ACC": aggregative.ACC,
    "PACC": aggregative.PACC,
    "EMQ": aggregative.EMQ,
    "EMQ-BCTS": partial(aggregative.EMQ.EMQ_BCTS, on_calib_error="backup"),
    "HDy": aggregative.HDy,
    "KDEy": aggregative.KDEyML,
}


def resamples(labels: NDArray[np.int64], draws: int) -> Iterator[tuple[float, NDArray[np.int64]]]:
    """Without replacement, and the same on every run."""
    negative, positive = (np.flatnonzero(labels == label) for label in (0, 1))
    for draw in range(draws):
        random = np.random.default_rng(draw)
        for share in SHARES:
            count = int(min(MOST_ROWS, len(positive) / share, len(negative) / (1 - share)))
            liked = int(share * count)
            rows = [
                *random.permutation(positive)[:liked],
                *random.permutation(negative)[: count - liked],
            ]
            yield share, random.permutation(rows)


def measure(task: Task, draws: int, with_labels: bool) -> list[dict[str, Any]]:
    sources, latents = task.sources, task.source_latents
    held = held_out(sources.texts, sources.labels)
    plain = FitConfig(encoder=task.table.encoder, method={"name": BASELINE}).method
    training = Labelled(latents, sources.labels, sources.classes, 0 * sources.labels).take(~held)
    baseline = start(Problem(training, Unlabelled(latents), plain, 0)).fit().classifier()
    on_sources = np.mean(baseline.logits(latents[held]).argmax(axis=1) == sources.labels[held])
    quantifiers = _quantifiers(task, held)
    results = []
    for share, rows in resamples(task.labels, draws):
        truth, theirs = task.labels[rows], task.target_latents[rows]
        target = Target([task.target.texts[row] for row in rows], np.zeros(len(rows), bool), "")
        run = partial(
            train, sources, latents, target, theirs, task.tokenizer,
            plain.model_copy(update={"name": AUTO}), 0,
        )  # fmt: skip
        ours, alone = run(), baseline.predict_proba(theirs)
        probabilities = ours.committee.predict_proba(theirs, target.texts)
        plain_accuracy = np.mean(alone.argmax(axis=1) == truth)
        result = {
            "share": share,
            "source-only": plain_accuracy,
            **_judged(ours, probabilities.argmax(axis=1) == truth, truth, ""),
            "accuracy error: mean confidence": abs(alone.max(axis=1).mean() - plain_accuracy),
            "accuracy error: source hold-out": abs(on_sources - plain_accuracy),
            "share error: counting": abs(alone.argmax(axis=1).mean() - truth.mean()),
        }
        for name, quantifier in quantifiers.items():
            result[f"share error: {name}"] = abs(quantifier.predict(theirs)[1] - truth.mean())
        if with_labels:
            asked = worth_labelling(probabilities, target.texts, LABELS_HANDED_OVER, 0)
            texts = [target.texts[row] for row in asked]
            again = run((Sources(texts, truth[asked], [], sources.classes), theirs[asked]))
            others = np.setdiff1d(np.arange(len(rows)), asked)
            before, after = (
                (each.committee.logits(theirs, target.texts).argmax(axis=1) == truth)
                for each in (ours, again)
            )
            result |= _judged(again, after, truth, ", with labels")
            result["gain from labels, on the other rows"] = (
                after[others].mean() - before[others].mean()
            )
        results.append(result)
    return results


def _quantifiers(task: Task, held: NDArray[np.bool_]) -> dict[str, Any]:
    """On our own latents, and validated on our own held-out rows."""
    latents, labels = task.source_latents, task.sources.labels
    classifier = logistic_regression(latents[~held], labels[~held])
    split = {"val_split": (latents[held], labels[held])}
    return {
        name: kind(classifier, fit_classifier=False, **({} if name == "EMQ" else split)).fit(
            latents[~held], labels[~held]
        )
        for name, kind in QUANTIFIERS.items()
    }


def _judged(
    adapted: Adapted, hits: NDArray[np.bool_], truth: NDArray[np.int64], suffix: str
) -> dict[str, float]:
    found = adapted.assessment
    estimates = {
        "accuracy": (
            found["estimated_accuracy"],
            found["estimated_accuracy_interval"],
            hits.mean(),
        ),
        "share": (
            found["class_shares"]["positive"],
            found["class_share_intervals"]["positive"],
            truth.mean(),
        ),
    }
    result = {"auto": hits.mean(), "untrusted": found["verdict"]["level"] == "untrusted"}
    for name, (value, (low, high), real) in estimates.items():
        result |= {
            f"{name} error": abs(value - real),
            f"{name} covered": low <= real <= high,
            f"{name} width": high - low,
        }
    return {key + suffix: float(value) for key, value in result.items()}


def summary(rows: pd.DataFrame) -> pd.Series:
    gain, shifted = rows["auto"] - rows["source-only"], rows[rows["share"] != 0.5]
    errors = 1 - shifted[["auto", "source-only"]].mean()
    return pd.Series(
        {
            "gain": gain.mean(),
            "its paired 95% margin, over resamples": 1.96 * gain.sem(),
            "least gain": gain.min(),
            "errors saved under shift": 1 - errors["auto"] / errors["source-only"],
            **rows.drop(columns=["share", "target"]).mean(),
        }
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--draws", type=int, default=4, help="For each of the five shares.")
    parser.add_argument("--no-tune", action="store_true")
    parser.add_argument("--labels", action="store_true", help="Also hand 100 labels back.")
    given = parser.parse_args()
    rows = measured(
        given, given.no_tune, partial(measure, draws=given.draws, with_labels=given.labels)
    )
    parts = {**dict(list(rows.groupby("target", sort=False))), "all": rows}
    print(
        (100 * pd.DataFrame({name: summary(part) for name, part in parts.items()}))
        .round(2)
        .to_string()
    )


if __name__ == "__main__":
    main()
