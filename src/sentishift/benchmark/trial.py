"""Trains one row of a table on one task."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentishift.benchmark.study import Plan
from sentishift.benchmark.suite import Setup
from sentishift.benchmark.text_cnn import fit_text_cnn
from sentishift.config.methods import MethodConfig
from sentishift.curves import Curves
from sentishift.data.records import Latents
from sentishift.methods.contract import Labelled, Problem
from sentishift.methods.loop import start

Predictions = dict[str, NDArray[Any]]


def run_trial(
    plan: Plan, inputs: Latents, setup: Setup, seed: int, target_labels: list[str | None] | None
) -> tuple[Predictions, Curves]:
    """Classes of the target's rows: by `model`, by it `uncorrected`, or by each single source."""
    problem = Problem(plan.source(inputs), plan.target(inputs), setup.method, seed)
    fit: Callable[..., Any] = fit_text_cnn if setup.network == "text-cnn" else _fit_head
    scored = inputs[plan.target_rows]
    if setup.setting == "single-best":
        alone = {
            name: fit(replace(problem, source=plan.source(inputs, name)), scored)[0]["model"]
            for name in np.unique(plan.domains).tolist()
        }
        return alone, {}
    if target_labels:
        labels = np.array([plan.classes.index(str(label)) for label in target_labels])
        if setup.setting == "oracle":
            problem = replace(problem, source=_labelled_target(plan, inputs, labels))
        else:
            problem = replace(problem, config=_with_true_shares(setup.method, plan, labels))
    predictions, curves = fit(problem, scored)
    return predictions, curves


def _fit_head(problem: Problem, scored: Latents) -> tuple[Predictions, Curves]:
    learner = start(problem).fit()
    model = learner.classifier()
    both = {"model": model, "uncorrected": model.reweighted([1.0] * len(model.classes))}
    predictions = {name: each.predict_proba(scored).argmax(axis=1) for name, each in both.items()}
    return predictions, learner.curves()


def _labelled_target(plan: Plan, inputs: Latents, labels: NDArray[np.int64]) -> Labelled:
    """Without the test rows, and any repeats of them."""
    usable = ~np.isin(plan.target_rows, plan.target_rows[plan.held_out])
    one_domain = np.zeros(usable.sum(), dtype=np.int64)
    return Labelled(inputs[plan.target_rows[usable]], labels[usable], plan.classes, one_domain)


def _with_true_shares(method: MethodConfig, plan: Plan, labels: NDArray[np.int64]) -> MethodConfig:
    counts = np.bincount(labels[~plan.held_out], minlength=len(plan.classes))
    fixed = {
        "shares": dict(zip(plan.classes, counts / counts.sum(), strict=True)),
        "learn_shares": False,
    }
    return method.model_copy(update={"wdirl": method.wdirl.model_copy(update=fixed)})
