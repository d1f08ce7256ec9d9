"""Records one target's training as an MLflow run."""

import hashlib
import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param

from sentishift.curves import Curves
from sentishift.environment import home
from sentishift.registry import unless_it_exists

CONTENT_TAG = "sentishift.run_sha256"
MAX_PARAMETER_LENGTH = 6000


@contextmanager
def recorded_run(
    client: MlflowClient,
    experiment: str,
    name: str,
    parameters: Mapping[str, Any],
    metrics: Mapping[str, Any],
    curves: Mapping[str, Curves],
    tags: dict[str, str],
) -> Iterator[str]:
    """Yields the run's id. A finished run with the same content is reused, not logged again."""
    experiment_id = _experiment_id(client, experiment)
    content = json.dumps([name, parameters, metrics, curves], sort_keys=True)
    digest = hashlib.sha256(content.encode()).hexdigest()
    query = f"tags.`{CONTENT_TAG}` = '{digest}' and attributes.status = 'FINISHED'"
    if earlier := client.search_runs([experiment_id], query, max_results=1):
        yield earlier[0].info.run_id
        return
    run = client.create_run(experiment_id, tags=tags | {CONTENT_TAG: digest}, run_name=name)
    status = "FAILED"
    try:
        client.log_batch(run.info.run_id, _metrics(metrics, curves), _parameters(parameters))
        yield run.info.run_id
        status = "FINISHED"
    finally:
        client.set_terminated(run.info.run_id, status)


def _experiment_id(client: MlflowClient, name: str) -> str:
    if experiment := client.get_experiment_by_name(name):
        if experiment.lifecycle_stage == "deleted":
            client.restore_experiment(experiment.experiment_id)
        return str(experiment.experiment_id)
    # A server chooses its own location; a database would use ./mlruns, wherever we happen to be.
    is_served = not client.tracking_uri.startswith(("sqlite", "postgresql", "mysql", "mssql"))
    location = None if is_served else (home() / "artifacts" / name).as_uri()
    with unless_it_exists():
        return client.create_experiment(name, artifact_location=location)
    return _experiment_id(client, name)


def _parameters(parameters: Mapping[str, Any]) -> list[Param]:
    return [Param(key, str(value)[:MAX_PARAMETER_LENGTH]) for key, value in _flat(parameters)]


def _metrics(metrics: Mapping[str, Any], curves: Mapping[str, Curves]) -> list[Metric]:
    points = [(key, value, 0) for key, value in _flat(metrics) if isinstance(value, int | float)]
    for key, curve in _flat(curves, "loss."):
        points += [(key, value, int(step)) for step, value in curve]
    now = int(time.time() * 1000)
    return [Metric(key, value, now, step) for key, value, step in points]


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        # Class names end up in keys, where MLflow allows few characters.
        name = prefix + re.sub(r"[^\w -]", lambda match: f"_{ord(match[0]):x}_", key)[:200]
        if isinstance(value, Mapping):
            yield from _flat(value, f"{name}.")
        elif value is not None:
            yield name, value
