import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from sentishift.config import RunConfig
from sentishift.curves import Curves
from sentishift.environment import home, without_credentials
from sentishift.model import Model
from sentishift.packaging import CARD_FILE, package_digest
from sentishift.registry import connected, ensure_champion, register
from sentishift.report.page import model_card
from sentishift.storage import replacing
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


def write_report(page: str, config: RunConfig) -> Path:
    """Without `out`, it is named by its content, so that no run replaces another's."""
    content = page.encode()
    kept = home() / "reports" / f"{config.name}-{hashlib.sha256(content).hexdigest()[:10]}"
    path = Path(config.out or kept) / f"{config.name}-report.html"
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path


def publish(
    outcome: Outcome, config: RunConfig, report: Path, tags: dict[str, str]
) -> dict[str, Any]:
    """Logs and registers the outcome, unless that has been done, and returns its summary."""
    name = f"{config.name}-{outcome.target}"
    folder = Path(config.out) / outcome.target if config.out else None
    card = model_card(name, outcome.model.checkpoint.settings)
    if folder:
        outcome.model.save(folder)
        with replacing(folder / CARD_FILE) as scratch:
            scratch.write_text(card, encoding="utf-8")
    found = outcome.model.assessment or {}
    with connected() as client, FileLock(home() / "publish.lock"):
        parameters, metrics = _parameters(outcome, config), _metrics(outcome, found)
        with recorded_run(
            client, config.name, name, parameters, metrics, outcome.curves, tags
        ) as run_id:
            client.log_text(run_id, report.read_text(encoding="utf-8"), "report.html")
            client.log_dict(run_id, found, "assessment.json")
            version, is_new = register(client, name, outcome.model, card, run_id)
        champion = ensure_champion(client, name, version)
    return {
        "method": config.method.name,
        "model_uri": f"models:/{name}/{version}",
        **{key: value for key, value in found.items() if key != "rows"},
        "predicted_shares": outcome.metrics["predicted_shares"],
        "report": str(report),
        "is_new_version": is_new,
        "is_champion": champion == version,
        "folder": str(folder) if folder else None,
        "mlflow_run_id": run_id,
        "data": outcome.facts,
        "scores": {rows: outcome.metrics[rows] for rows in ("whole", "test")},
    }


def _metrics(outcome: Outcome, found: dict[str, Any]) -> dict[str, Any]:
    def ends(interval: list[float]) -> dict[str, float]:
        return dict(zip(("low", "high"), interval, strict=True))

    return {
        **{key: outcome.metrics[key] for key in ("predicted_shares", "whole", "test")},
        **{key: found[key] for key in ("class_shares", "estimated_accuracy")},
        "estimated_accuracy_interval": ends(found["estimated_accuracy_interval"]),
        "class_share_intervals": {
            name: ends(interval) for name, interval in found["class_share_intervals"].items()
        },
        "candidates": {each["name"]: each for each in found["candidates"]},
    }


def _parameters(outcome: Outcome, config: RunConfig) -> dict[str, Any]:
    unlogged = {"sources", "targets", "out", "shards", "multilingual_encoder"}
    parameters = config.model_dump(exclude=unlogged)
    parameters["encoder"] = config.encoders[outcome.facts["encoder_variant"]].model_dump()
    as_used = outcome.model.checkpoint.settings["encoder"]
    parameters["encoder"] |= {key: value for key, value in as_used.items() if key != "network"}
    return parameters | {
        "sources": [without_credentials(source.path) for source in config.sources],
        "target_labels": list(map(without_credentials, config.target_labels)),
        "target": outcome.target,
        "data": outcome.facts,
        "model_sha256": outcome.model.checkpoint.digest,
        "package_sha256": package_digest(outcome.model),
    }
