from collections import ChainMap
from itertools import cycle, islice
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from zenml import get_step_context, step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.benchmark.plotting import as_png
from sentishift.benchmark.record import record
from sentishift.benchmark.results import Outcome, summarise
from sentishift.benchmark.shift_figures import DRAWN_FROM_RESULTS
from sentishift.benchmark.study import Plan
from sentishift.benchmark.suite import Table
from sentishift.data.records import labels_from_table


@step
def score_predictions(
    table: Table,
    plans: list[Checkpoints],
    target_labels: list[Tables],
    predictions: list[Tables],
    curves: list[dict[str, Any]],
) -> Annotated[list[dict[str, Any]], "results"]:
    """The last two lists hold every trial of one shard, then of the next."""
    tasks = {name: Plan.from_checkpoint(plan) for name, plan in ChainMap(*plans).items()}
    labels = {name: labels_from_table(each) for name, each in ChainMap(*target_labels).items()}
    trials: list[dict[str, Outcome]] = [{} for _ in table.trials]
    for trial, predicted, losses in zip(cycle(trials), predictions, curves):
        for name, columns in predicted.items():
            hits = {
                model: np.take(tasks[name].classes, classes) == labels[name]
                for model, classes in columns.to_pydict().items()
            }
            trial[name] = Outcome(hits, tasks[name].held_out, losses[name])
    return summarise(table, trials)


@step
def score_translations(
    table: Table, hits: list[Tables]
) -> Annotated[list[dict[str, Any]], "results"]:
    """The words that are spelt unlike their translation count as the test rows."""
    trials = [
        {
            pair: Outcome({"model": words["right"].to_numpy()}, words["unlike"].to_numpy(), {})
            for pair, words in trial.items()
        }
        for trial in hits
    ]
    return summarise(table, trials)


@step
def report(
    table: Table,
    results: list[dict[str, Any]],
    facts: list[dict[str, Any]],
    curves: list[dict[str, Any]],
    drawn: Tables | None = None,
) -> Annotated[Tables, "figures"]:
    """Draws what is left to draw, and logs the table to MLflow. Safe to repeat."""
    figures = {name: each["png"][0].as_py() for name, each in (drawn or {}).items()} | {
        name: as_png(draw(table, results))
        for name, draw in DRAWN_FROM_RESULTS.items()
        if name in table.figures
    }
    files = {f"{name}.png": figures[name] for name in table.figures}
    tags = {"zenml.run_id": str(get_step_context().pipeline_run.id)}
    # Of each row's first seed and first target.
    losses = {
        row.name: dict(islice(each.items(), 1))
        for row, each in zip(table.rows, curves, strict=False)
    }
    record(table, results, dict(ChainMap(*facts)), losses, files, tags)
    return Tables({name: pa.table({"png": [content]}) for name, content in files.items()})
