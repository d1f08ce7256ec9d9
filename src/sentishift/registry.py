"""MLflow's model registry: where it is, and how models get in and out."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow.artifacts
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from sentishift.environment import home, tracking_uri, without_credentials
from sentishift.errors import SentishiftError, one_line
from sentishift.model import Model
from sentishift.packaging import MODEL_FOLDER, is_intact, package_digest, save_pyfunc
from sentishift.storage import replacing

CHAMPION, CHALLENGER = "champion", "challenger"
DIGEST_TAG, INPUTS_TAG = "sentishift.package_sha256", "sentishift.inputs_sha256"
DECISION_TAG, REASON_TAG = "sentishift.decision", "sentishift.reason"
REPLACED_TAG = "sentishift.replaced"
PENDING = "pending"
MAX_DESCRIPTION_LENGTH = 5000


@contextmanager
def connected() -> Iterator[MlflowClient]:
    """A client whose failures come out as one line."""
    uri = tracking_uri()
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    # MLflow would wait four minutes for a server that is not there.
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "3")
    logging.getLogger("mlflow.store").setLevel(logging.WARNING)
    try:
        home().mkdir(parents=True, exist_ok=True)
        if not os.environ.get("MLFLOW_TRACKING_URI"):
            _create_database(home() / "mlflow.db")
        yield MlflowClient(uri, registry_uri=os.environ.get("MLFLOW_REGISTRY_URI") or uri)
    except (MlflowException, OSError, ImportError, SQLAlchemyError) as error:
        cause = without_credentials(f"MLflow at {uri}: {one_line(error)}")
        raise SentishiftError(
            f"{cause}. Check the model's name, MLFLOW_TRACKING_URI, and the space in "
            "SENTISHIFT_HOME."
        ) from error


def _create_database(path: Path) -> None:
    """Beside its place, since MLflow can neither share nor resume the making of one."""
    if path.exists():
        return
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with replacing(path) as scratch:
                store = SqlAlchemyStore(f"sqlite:///{scratch}", (home() / "artifacts").as_uri())
                store.engine.dispose()


def check_reachable() -> None:
    with connected() as client:
        client.search_registered_models(max_results=1)


def every_page(search: Callable[..., Any], *arguments: Any) -> Iterator[Any]:
    page = search(*arguments)
    yield from page
    while page.token:
        page = search(*arguments, page_token=page.token)
        yield from page


def versions_tagged(client: MlflowClient, name: str, tag: str, value: str) -> list[ModelVersion]:
    """Oldest first."""
    found = client.search_model_versions(f"name = '{name}' and tags.`{tag}` = '{value}'")
    return sorted(found, key=lambda each: int(each.version))


def aliased(client: MlflowClient, name: str, alias: str) -> str | None:
    version = client.get_registered_model(name).aliases.get(alias)
    return str(version) if version else None


def replaced_by(entry: ModelVersion) -> list[str]:
    """The champions whose place it took, one for each time, with the latest last."""
    return str(entry.tags.get(REPLACED_TAG) or "").split()


def numbered(client: MlflowClient, name: str, version_or_alias: str) -> str:
    if version_or_alias.isdecimal():
        return version_or_alias
    return str(client.get_model_version_by_alias(name, version_or_alias).version)


def pinned(client: MlflowClient, uri: str) -> tuple[str, str]:
    """The name and the version that it stands for now."""
    # MLflow's own resolver would ask its global tracking URI, which is not ours to set.
    parts = re.fullmatch(r"models:/([^/@]+)(?:@([^/@]+)|/(\d+))", uri)
    if not parts:
        raise SentishiftError(f"{uri}: write models:/NAME@ALIAS or models:/NAME/VERSION.")
    return parts[1], numbered(client, parts[1], parts[2] or parts[3])


def load_registered(uri: str) -> Model:
    with connected() as client, TemporaryDirectory() as scratch:
        name, version = pinned(client, uri)
        location = client.get_model_version_download_uri(name, version)
        try:
            folder = _fetched(f"{location}/artifacts/{MODEL_FOLDER}", scratch)
        except (MlflowException, OSError) as error:
            raise SentishiftError(
                f"{uri}: its files cannot be fetched ({without_credentials(one_line(error))}). "
                "If they are lost, train again, which restores them."
            ) from error
        return Model.read(folder, name=uri)


def _fetched(location: str, scratch: str) -> Path:
    """Files that are on this machine are read where they lie."""
    destination = None if location.startswith(("file:", "/")) else scratch
    return Path(
        mlflow.artifacts.download_artifacts(
            location, dst_path=destination, tracking_uri=tracking_uri()
        )
    )


def champion_with_encoder(name: str, encoder: str, layers: int | None) -> str | None:
    """The URI of the champion's version, if there is one and it has that encoder."""
    with connected() as client:
        if not client.search_registered_models(f"name = '{name}'"):
            return None
        version = aliased(client, name, CHAMPION)
        run_id = version and client.get_model_version(name, version).run_id
        logged = client.get_run(run_id).data.params if run_id else {}
        theirs = logged.get("encoder.name"), str(logged.get("encoder.layers"))
        return f"models:/{name}/{version}" if theirs == (encoder, str(layers)) else None


def trained_alike(
    client: MlflowClient, name: str, inputs: str, model: Model
) -> tuple[ModelVersion, Model] | None:
    """A sound version from the same inputs, if that holds another model than this."""
    alike = versions_tagged(client, name, INPUTS_TAG, inputs)
    if any(each.tags[DIGEST_TAG] == package_digest(model) for each in alike):
        return None
    for each in alike:
        with _whole_package(each) as folder:
            if folder:
                return each, Model.read(folder / "artifacts" / MODEL_FOLDER)
    return None


def register(
    client: MlflowClient,
    name: str,
    model: Model,
    card: str,
    run_id: str,
    tags: dict[str, str],
    upload_more: Callable[[str], None],
) -> tuple[str, bool]:
    """The version that holds `model`, and whether this call had to create it."""

    def upload(run: str) -> None:
        upload_more(run)
        with TemporaryDirectory() as scratch:
            client.log_artifacts(run, str(save_pyfunc(model, card, Path(scratch))), "model")

    digest = package_digest(model)
    if same := versions_tagged(client, name, DIGEST_TAG, digest):
        with _whole_package(same[0]) as folder:
            if not folder:
                upload(str(same[0].run_id))
        return str(same[0].version), False
    # The files go first, so that no version ever points at half a model.
    upload(run_id)
    with unless_it_exists():
        client.create_registered_model(name)
    source = f"{client.get_run(run_id).info.artifact_uri}/model"
    tags = tags | {DIGEST_TAG: digest, DECISION_TAG: PENDING}
    version = client.create_model_version(
        name, source, run_id, tags=tags, description=card[:MAX_DESCRIPTION_LENGTH]
    ).version
    first = versions_tagged(client, name, DIGEST_TAG, digest)[0].version
    if first != version:  # A run with the same inputs was a moment ahead.
        client.delete_model_version(name, version)
    return str(first), first == version


@contextmanager
def unless_it_exists() -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise


@contextmanager
def _whole_package(entry: ModelVersion) -> Iterator[Path | None]:
    """None if a file of it is lost or damaged."""
    with TemporaryDirectory() as scratch:
        whole = None
        with suppress(MlflowException, OSError):
            folder = _fetched(str(entry.source), scratch)
            whole = folder if is_intact(folder) else None
        yield whole
