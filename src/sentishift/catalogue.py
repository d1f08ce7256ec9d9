"""What the registry holds: models by name, target or language, and where each version came from."""

from datetime import UTC, datetime
from typing import Any

from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion, RegisteredModel

from sentishift.data.languages import is_called
from sentishift.registry import (
    CHALLENGER,
    CHAMPION,
    DECISION_TAG,
    DIGEST_TAG,
    REASON_TAG,
    every_page,
    replaced_by,
)

LINEAGE = {
    "sources_sha256": "data.sources_sha256",
    "target_sha256": "data.target_sha256",
    "encoder": "encoder.name",
    "encoder_revision": "encoder.revision",
    "model_sha256": "model_sha256",
    "package_sha256": "package_sha256",
}


def find_models(
    client: MlflowClient, name: str | None, target: str | None, language: str | None
) -> list[dict[str, Any]]:
    """Each as its champion has it. `name` is a model's own, or that of the runs that make it."""
    found = []
    for model in every_page(client.search_registered_models):
        if name and model.name != name and not model.name.startswith(f"{name}-"):
            continue
        aliases = {alias: int(version) for alias, version in model.aliases.items()}
        newest = max((int(each.version) for each in model.latest_versions), default=None)
        if not (version := aliases.get(CHAMPION, newest)):
            continue
        entry = client.get_model_version(model.name, str(version))
        if DIGEST_TAG not in entry.tags:
            continue
        about = _described(client, model, entry)
        if (
            name in (None, model.name, model.name.removesuffix(f"-{about['target']}"))
            and (not target or target.casefold() == str(about["target"]).casefold())
            and (not language or is_called(about["language"], language))
        ):
            shown = {key: about[key] for key in ("target", "language", "estimated_accuracy")}
            uri = f"models:/{model.name}@{CHAMPION}" if CHAMPION in aliases else about["uri"]
            roles = {alias: aliases.get(alias) for alias in (CHAMPION, CHALLENGER)}
            found.append({"name": model.name, "uri": uri, **shown, **roles})
    return found


def history(client: MlflowClient, name: str) -> list[dict[str, Any]]:
    """Every version, newest first."""
    model = client.get_registered_model(name)
    entries = every_page(client.search_model_versions, f"name = '{model.name}'")
    ordered = sorted(entries, key=lambda each: -int(each.version))
    return [_described(client, model, each) for each in ordered]


def _described(client: MlflowClient, model: RegisteredModel, entry: ModelVersion) -> dict[str, Any]:
    run = client.get_run(entry.run_id).data if entry.run_id else None
    parameters, metrics, tags = (run.params, run.metrics, run.tags) if run else ({}, {}, {})
    version, replaced = int(entry.version), replaced_by(entry)
    created = datetime.fromtimestamp(entry.creation_timestamp / 1000, UTC)
    return {
        "version": version,
        "uri": f"models:/{model.name}/{version}",
        "aliases": sorted(alias for alias, each in model.aliases.items() if int(each) == version),
        "created": created.isoformat(timespec="seconds"),
        "target": parameters.get("target"),
        "language": parameters.get("language"),
        "estimated_accuracy": metrics.get("estimated_accuracy"),
        "decision": entry.tags.get(DECISION_TAG),
        "reason": entry.tags.get(REASON_TAG),
        "replaced": int(replaced[-1]) if replaced else None,
        "lineage": {
            "zenml_run_id": tags.get("zenml.run_id"),
            "mlflow_run_id": entry.run_id,
            **{key: parameters.get(parameter) for key, parameter in LINEAGE.items()},
        },
    }
