"""Turns trials' predictions into a table's figures: means, deviations and paired gains."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentishift.benchmark.suite import Row, Table
from sentishift.curves import Curves

Z_95 = 1.96
MOVEMENT = "movement"

Hits = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Outcome:
    """One row, seed and target: for each of its models, which of the target's rows it got right."""

    hits: Mapping[str, Hits]
    held_out: NDArray[np.bool_]
    curves: Curves

    @property
    def tested(self) -> NDArray[np.bool_]:
        return self.held_out if self.held_out.any() else ~self.held_out


def summarise(table: Table, trials: list[dict[str, Outcome]]) -> list[dict[str, Any]]:
    """`trials` are in the order of `table.trials`."""
    by_row = defaultdict(list)
    for (row, _), outcomes in zip(table.trials, trials, strict=True):
        by_row[row.name].append(outcomes)
    return [result for row in table.rows for result in _results(row, by_row)]


def _results(row: Row, by_row: Mapping[str, list[dict[str, Outcome]]]) -> Iterator[dict[str, Any]]:
    seeds = by_row[row.name]
    tested = {target: outcome.tested for target, outcome in seeds[0].items()}
    about = {"method": row.method.name, "uses_target_labels": row.setting != "combined"}
    if row.uncorrected_name:
        scores = _scores(_hits(seeds, "uncorrected"), tested, {})
        yield {"name": row.uncorrected_name, **about, **scores}
    hits = _hits(seeds, None if row.setting == "single-best" else "model")
    result = {"name": row.name, **about, **_scores(hits, tested, row.paper)}
    if row.setting == "oracle":  # It was trained on the other rows.
        for scores in (result, *result["targets"].values()):
            scores["whole_domain_accuracy"] = None
    if row.gain_over:
        others = _hits(by_row[row.gain_over], "model")
        result["gain"] = {"over": row.gain_over, **paired_gain(hits, others, tested)}
    outcomes = [outcome for seed in seeds for outcome in seed.values()]
    if MOVEMENT in outcomes[0].curves:
        result[MOVEMENT] = fmean(outcome.curves[MOVEMENT][-1][1] for outcome in outcomes)
    yield result


def _hits(seeds: list[dict[str, Outcome]], model: str | None) -> dict[str, Hits]:
    """For each target, seeds by rows. Without `model`, of the one that tests best."""
    found = {}
    for target, first in seeds[0].items():
        names = [model] if model else list(first.hits)
        stacks = np.array([[seed[target].hits[name] for seed in seeds] for name in names])
        found[target] = stacks[stacks[..., first.tested].mean(axis=(1, 2)).argmax()]
    return found


def _scores(
    hits: dict[str, Hits], tested: dict[str, NDArray[np.bool_]], paper: dict[str, float]
) -> dict[str, Any]:
    by_seed = {target: each[:, tested[target]].mean(axis=1) for target, each in hits.items()}
    targets = {
        target: {
            "accuracy": by_seed[target].mean(),
            "deviation": _deviation(by_seed[target]),
            "rows": int(tested[target].sum()),
            "whole_domain_accuracy": each.mean(),
            "whole_domain_rows": each.shape[1],
            "paper": paper[target] / 100 if target in paper else None,
        }
        for target, each in hits.items()
    }
    means = np.mean(list(by_seed.values()), axis=0)
    return {
        "seeds": len(means),
        "mean_accuracy": means.mean(),
        "deviation": _deviation(means),
        "whole_domain_accuracy": fmean(each.mean() for each in hits.values()),
        "targets": targets,
    }


def paired_gain(
    hits: dict[str, Hits], others: dict[str, Hits], tested: dict[str, NDArray[np.bool_]]
) -> dict[str, Any]:
    """On the same rows and seeds. The margin is a 95% one, for the draw of both."""
    seeds = min(len(each) for each in [*hits.values(), *others.values()])
    whole = {name: each[:seeds].astype(float) - others[name][:seeds] for name, each in hits.items()}
    test = {name: each[:, tested[name]] for name, each in whole.items()}
    return {"test": _mean_and_margin(test), "whole": _mean_and_margin(whole)}


def _mean_and_margin(differences: dict[str, NDArray[np.float64]]) -> dict[str, float]:
    targets = differences.values()
    by_seed = np.mean([each.mean(axis=1) for each in targets], axis=0)
    from_rows = sum(each.mean(axis=0).var() / each.shape[1] for each in targets) / len(targets) ** 2
    from_seeds = (_deviation(by_seed) or 0) ** 2 / len(by_seed)
    return {"mean": by_seed.mean(), "margin": Z_95 * (from_rows + from_seeds) ** 0.5}


def _deviation(by_seed: NDArray[np.float64]) -> float | None:
    return float(by_seed.std(ddof=1)) if len(by_seed) > 1 else None
