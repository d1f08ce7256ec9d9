from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from sentishift.config import RunConfig
from sentishift.curves import Curves
from sentishift.environment import home
from sentishift.model import Model
from sentishift.packaging import package_digest
from sentishift.registry import connected, ensure_champion, register
from sentishift.tracking import recorded_run


@dataclass(frozen=True, eq=False)
class Outcome:
    """All that the earlier stages made for one target."""

    target: str
    model: Model
    facts: dict[str, Any]
    metrics: dict[str, Any]
    curves: dict[str, Curves]
    """By stage."""


def publish(outcome: Outcome, config: RunConfig, tags: dict[str, str]) -> dict[str, Any]:
    """Logs and registers the outcome, unless that has been done, and returns its summary."""
    name = f"{config.name}-{outcome.target}"
    folder = Path(config.out) / outcome.target if config.out else None
    if folder:
        outcome.model.save(folder)
    with connected() as client, FileLock(home() / "publish.lock"):
        parameters = _parameters(outcome, config)
        with recorded_run(
            client, config.name, name, parameters, outcome.metrics, outcome.curves, tags
        ) as run_id:
            version, is_new = register(client, name, outcome.model, run_id)
        champion = ensure_champion(client, name, version)
    return {
        "method": config.method.name,
        "model_uri": f"models:/{name}/{version}",
        "class_shares": outcome.metrics["class_shares"],
        "estimated_accuracy": None,
        "report": None,
        "is_new_version": is_new,
        "is_champion": champion == version,
        "folder": str(folder) if folder else None,
        "mlflow_run_id": run_id,
        "data": outcome.facts,
        "scores": {rows: outcome.metrics[rows] for rows in ("whole", "test")},
    }


def _parameters(outcome: Outcome, config: RunConfig) -> dict[str, Any]:
    parameters = config.model_dump(exclude={"sources", "targets", "out", "shards"})
    as_used = outcome.model.checkpoint.settings["encoder"]
    parameters["encoder"] |= {key: value for key, value in as_used.items() if key != "network"}
    return parameters | {
        "sources": [source.path for source in config.sources],
        "target": outcome.target,
        "data": outcome.facts,
        "model_sha256": outcome.model.checkpoint.digest,
        "package_sha256": package_digest(outcome.model),
    }
