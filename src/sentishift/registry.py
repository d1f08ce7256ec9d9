"""MLflow's model registry: where it is, and how models get in and out."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow.artifacts
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from sqlalchemy.exc import SQLAlchemyError

from sentishift.environment import home, tracking_uri, without_credentials
from sentishift.errors import SentishiftError, one_line
from sentishift.model import Model
from sentishift.packaging import MODEL_FOLDER, is_intact, package_digest, save_pyfunc
from sentishift.storage import replacing

CHAMPION = "champion"
DIGEST_TAG = "sentishift.package_sha256"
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
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with replacing(path) as scratch:
                store = SqlAlchemyStore(f"sqlite:///{scratch}", (home() / "artifacts").as_uri())
                store.engine.dispose()


def check_reachable() -> None:
    with connected() as client:
        client.search_registered_models(max_results=1)


def load_registered(uri: str) -> Model:
    # MLflow's own resolver would ask its global tracking URI, which is not ours to set.
    parts = re.fullmatch(r"models:/([^/@]+)(?:@([^/@]+)|/(\d+))", uri)
    if not parts:
        raise SentishiftError(f"{uri}: write models:/NAME@ALIAS or models:/NAME/VERSION.")
    name, alias, version = parts.groups()
    with connected() as client, TemporaryDirectory() as scratch:
        version = version or client.get_model_version_by_alias(name, alias).version
        location = client.get_model_version_download_uri(name, version)
        try:
            folder = mlflow.artifacts.download_artifacts(
                f"{location}/artifacts/{MODEL_FOLDER}",
                dst_path=scratch,
                tracking_uri=tracking_uri(),
            )
        except (MlflowException, OSError) as error:
            raise SentishiftError(
                f"{uri}: its files cannot be fetched ({without_credentials(one_line(error))}). "
                "If they are lost, train again, which restores them."
            ) from error
        return Model.read(Path(folder), name=uri)


def register(
    client: MlflowClient, name: str, model: Model, card: str, run_id: str
) -> tuple[str, bool]:
    """The version that holds `model`, and whether this call had to create it."""
    digest = package_digest(model)
    same = client.search_model_versions(f"name = '{name}' and tags.`{DIGEST_TAG}` = '{digest}'")
    if same:
        if not _is_whole(client, str(same[0].run_id)):
            _upload(client, model, card, str(same[0].run_id))
        return str(same[0].version), False
    # The files go first, so that no version ever points at half a model.
    _upload(client, model, card, run_id)
    try:
        client.create_registered_model(name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
    source = f"{client.get_run(run_id).info.artifact_uri}/model"
    version = client.create_model_version(
        name, source, run_id, tags={DIGEST_TAG: digest}, description=card[:MAX_DESCRIPTION_LENGTH]
    )
    return str(version.version), True


def _is_whole(client: MlflowClient, run_id: str) -> bool:
    with TemporaryDirectory() as scratch:
        try:
            return is_intact(Path(client.download_artifacts(run_id, "model", scratch)))
        except (MlflowException, OSError):
            return False


def _upload(client: MlflowClient, model: Model, card: str, run_id: str) -> None:
    with TemporaryDirectory() as scratch:
        client.log_artifacts(run_id, str(save_pyfunc(model, card, Path(scratch))), "model")


def ensure_champion(client: MlflowClient, name: str, version: str) -> str:
    """The champion's version, which becomes `version` only if there was none."""
    if champion := client.get_registered_model(name).aliases.get(CHAMPION):
        return str(champion)
    client.set_registered_model_alias(name, CHAMPION, version)
    return version
