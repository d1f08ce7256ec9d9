"""Runs that publish at once decide one after another, on any machines.

MLflow has no lock, but it numbers versions atomically, so a version's number is its place in line.
"""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from sentishift.registry import DECISION_TAG, PENDING, versions_tagged

PULSE_TAG = "sentishift.pulse"
ABANDONED = "abandoned"
PULSE_SECONDS, SILENCE_SECONDS, POLL_SECONDS = 3.0, 45.0, 0.3


@contextmanager
def turn(client: MlflowClient, name: str, version: str) -> Iterator[None]:
    """Starts once each earlier version is decided, or its run has fallen silent."""
    done = threading.Event()

    def beat() -> None:
        while not done.is_set():
            with suppress(MlflowException):
                client.set_model_version_tag(name, version, PULSE_TAG, uuid.uuid4().hex)
            done.wait(PULSE_SECONDS)

    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        wait_until_decided(client, name, int(version) - 1)
        yield
    finally:
        done.set()
        heart.join()
        with suppress(MlflowException):
            client.delete_model_version_tag(name, version, PULSE_TAG)


def wait_until_decided(client: MlflowClient, name: str, last: int) -> None:
    """For the versions up to `last`. One whose run has fallen silent is marked as abandoned."""
    # By our own clock alone, since the machines' may differ.
    first_seen: dict[tuple[str, str | None], float] = {}
    while ahead := [
        each
        for each in versions_tagged(client, name, DECISION_TAG, PENDING)
        if int(each.version) <= last
    ]:
        if not first_seen:
            logging.getLogger(__name__).info(
                "Waiting for the run that is judging version %s of %s.", ahead[0].version, name
            )
        for each in ahead:
            since = first_seen.setdefault(
                (each.version, each.tags.get(PULSE_TAG)), time.monotonic()
            )
            if time.monotonic() - since > SILENCE_SECONDS:
                client.set_model_version_tag(name, each.version, DECISION_TAG, ABANDONED)
        time.sleep(POLL_SECONDS)
