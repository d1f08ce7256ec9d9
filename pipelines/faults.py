"""Running a pipeline on a machine where things go wrong."""

import logging
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from sqlalchemy.exc import DatabaseError
from zenml.client import Client
from zenml.logger import get_logger
from zenml.utils.io_utils import get_global_config_directory

from materializers.parts import DamagedArtifactError
from pipelines.starting import without_delays
from sentishift.errors import SentishiftError, one_line

Result = TypeVar("Result")

STORAGE_ERRORS = (OSError, DatabaseError, sqlite3.DatabaseError)

logger = get_logger(__name__)


@without_delays()
def surviving(run: Callable[[], Result], run_uncached: Callable[[], Result]) -> Result:
    """Mends a damaged cache by running anew, and reports a failing disk in one line."""
    try:
        _open_store()
        try:
            return run()
        except DamagedArtifactError as error:
            logger.warning("%s Running every step anew.", error.message)
            return run_uncached()
    except Exception as error:
        if isinstance(error, SentishiftError) or not (cause := _storage_error(error)):
            raise
        raise SentishiftError(
            f"{getattr(cause, 'filename', None) or get_global_config_directory()}: cannot be used "
            f"({one_line(cause)}). Check the free space and the permissions, and run again."
        ) from error


def _open_store() -> None:
    """ZenML creates its database without a lock, and cannot finish one that was left half made."""
    folder = Path(get_global_config_directory())
    folder.mkdir(parents=True, exist_ok=True)
    database = folder / "local_stores" / "default_zen_store" / "zenml.db"
    with FileLock(folder / "creation.lock"):
        if database.exists() and not _is_finished(database):
            database.replace(database.with_suffix(".unfinished"))
        Client().active_stack_model  # noqa: B018


def _is_finished(database: Path) -> bool:
    """ZenML notes the version of its tables last, and stores nothing before that."""
    with closing(sqlite3.connect(database)) as connection:
        found = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'")
        return bool(
            found.fetchone() and connection.execute("SELECT 1 FROM alembic_version").fetchone()
        )


def _storage_error(error: BaseException | None) -> BaseException | None:
    """ZenML wraps some in errors of its own."""
    while error and not isinstance(error, (SentishiftError, *STORAGE_ERRORS)):
        error = error.__cause__ or error.__context__
    return error


def _is_unexplained(record: logging.LogRecord) -> bool:
    arguments = record.args if isinstance(record.args, tuple) else ()
    attached = [*arguments, *(record.exc_info or ())]
    return not any(isinstance(each, BaseException) and _storage_error(each) for each in attached)


# The command prints such an error once, in one line; ZenML would add a traceback.
for _name in ("zenml.orchestrators.local.local_orchestrator", "zenml.orchestrators.step_launcher"):
    logging.getLogger(_name).addFilter(_is_unexplained)
