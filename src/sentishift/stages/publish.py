import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlflow import MlflowClient

from sentishift.config.fitting import FitConfig
from sentishift.config.runs import RunConfig
from sentishift.curves import Curves
from sentishift.data.records import Sources
from sentishift.environment import home, without_credentials
from sentishift.model import Model
from sentishift.packaging import CARD_FILE, library_digest, package_digest, pinned_requirements
from sentishift.promotion.aliases import decide, keep_evidence
from sentishift.promotion.evidence import Evidence
from sentishift.promotion.judging import Contender
from sentishift.registry import (
    CHAMPION,
    DECISION_TAG,
    INPUTS_TAG,
    REASON_TAG,
    aliased,
    connected,
    register,
    trained_alike,
)
from sentishift.report.page import model_card
from sentishift.storage import replacing
from sentishift.tracking import recorded_run

REPORT_FILE = "report.html"


@dataclass(frozen=True, eq=False)
class Outcome:
    """All that the earlier stages made for one target."""

    target: str
    model: Model
    facts: dict[str, Any]
    metrics: dict[str, Any]
    curves: dict[str, Curves]
    """By stage."""
    evidence: Evidence
    reference: Sources | None

    @property
    def language(self) -> str | None:
        return next(iter((self.model.assessment or {})["languages"]["target"]), None)


def write_report(page: str, config: RunConfig) -> Path:
    """Without `out`, it is named by its content, so that no run replaces another's."""
    content = page.encode()
    kept = home() / "reports" / f"{config.name}-{hashlib.sha256(content).hexdigest()[:10]}"
    path = Path(config.out or kept) / f"{config.name}-report.html"
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path


def publish(outcome: Outcome, config: RunConfig, page: str, tags: dict[str, str]) -> dict[str, Any]:
    """Logs, registers and judges the outcome, unless that has been done. Returns its summary."""
    name = f"{config.name}-{outcome.target}"
    with connected() as client:
        version, is_new, model, run_id = _registered(client, name, outcome, config, page, tags)
        folder, found = _written(model, name, config.out, outcome.target), model.assessment or {}
        challenger = Contender(model, outcome.evidence)
        decide(client, name, version, is_new, challenger, outcome.reference, config.promotion)
        noted = client.get_model_version(name, version).tags
        is_champion = aliased(client, name, CHAMPION) == version
    return {
        "method": config.method.name,
        "model_uri": f"models:/{name}/{version}",
        **{key: value for key, value in found.items() if key != "rows"},
        "predicted_shares": outcome.metrics["predicted_shares"],
        "report": f"runs:/{run_id}/{REPORT_FILE}",
        "is_new_version": is_new,
        "is_champion": is_champion,
        "promotion": {"decision": noted.get(DECISION_TAG), "reason": noted.get(REASON_TAG)},
        "folder": folder,
        "mlflow_run_id": run_id,
        "data": outcome.facts,
        "scores": {rows: outcome.metrics[rows] for rows in ("whole", "test")},
    }


def _registered(
    client: MlflowClient,
    name: str,
    outcome: Outcome,
    config: RunConfig,
    page: str,
    tags: dict[str, str],
) -> tuple[str, bool, Model, str]:
    """The version, whether it is new, its model, and MLflow's run."""
    model, inputs = outcome.model, _inputs_digest(outcome, config)
    # On other hardware, or on a GPU, the same inputs give a slightly different model.
    if alike := trained_alike(client, name, inputs, model):
        entry, earlier = alike
        return str(entry.version), False, earlier, str(entry.run_id)
    card, found = model_card(name, model.checkpoint.settings), model.assessment or {}
    record = _parameters(outcome, config), _metrics(outcome, found), outcome.curves
    with recorded_run(client, config.name, name, *record, tags) as run_id:
        client.log_text(run_id, page, REPORT_FILE)
        client.log_dict(run_id, found, "assessment.json")
        marks = tags | _marks(outcome) | {INPUTS_TAG: inputs}
        version, is_new = register(
            client, name, model, card, run_id, marks,
            lambda run: keep_evidence(client, run, outcome.evidence.for_keeping()),
        )  # fmt: skip
    return version, is_new, model, run_id


def _written(model: Model, name: str, out: str | None, target: str) -> str | None:
    if not out:
        return None
    folder = Path(out) / target
    model.save(folder)
    with replacing(folder / CARD_FILE) as scratch:
        scratch.write_text(model_card(name, model.checkpoint.settings), encoding="utf-8")
    return str(folder)


def _inputs_digest(outcome: Outcome, config: RunConfig) -> str:
    """Of the data, the settings, the code and the encoder's revision."""
    inputs = [
        {key: value for key, value in outcome.facts.items() if key.endswith("_sha256")},
        config.model_dump(include=set(FitConfig.model_fields)),
        [library_digest(), pinned_requirements(outcome.model)],
        outcome.facts["encoder_revision"],
    ]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def _marks(outcome: Outcome) -> dict[str, str]:
    """Tags by which plain MLflow can look a version up."""
    hashes = {key: outcome.facts[key] for key in ("sources_sha256", "target_sha256")}
    marks = {"target": outcome.target, "language": outcome.language, **hashes}
    return {f"sentishift.{key}": value for key, value in marks.items() if value}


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
    logged = {"name", *FitConfig.model_fields} - {"multilingual_encoder"}
    parameters = config.model_dump(include=logged)
    parameters["encoder"] = config.encoders[outcome.facts["encoder_variant"]].model_dump()
    as_used = outcome.model.checkpoint.settings["encoder"]
    parameters["encoder"] |= {key: value for key, value in as_used.items() if key != "network"}
    return parameters | {
        "sources": [without_credentials(source.path) for source in config.sources],
        "target_labels": list(map(without_credentials, config.target_labels)),
        "target": outcome.target,
        "language": outcome.language,
        "data": outcome.facts,
        "model_sha256": outcome.model.checkpoint.digest,
        "package_sha256": package_digest(outcome.model),
    }
