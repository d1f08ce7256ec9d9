"""One CronJob for each name that models are trained under."""

import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from kubernetes.client import ApiException, BatchV1Api, CoreV1Api
from zenml.client import Client
from zenml.config.schedule import Schedule
from zenml.integrations.kubernetes.constants import KUBERNETES_CRON_JOB_METADATA_KEY
from zenml.logger import get_logger
from zenml.models import ScheduleResponse
from zenml.orchestrators.publish_utils import publish_failed_pipeline_run
from zenml.utils.pagination_utils import depaginate

from pipelines.configured import read_config
from pipelines.mda import mda_pipeline
from sentishift.config.runs import RunConfig
from sentishift.errors import SentishiftError, one_line

PREFIX = "sentishift:"


def put(path: Path, cron: str) -> str:
    """The new one is made first, so that a refusal leaves the old one in place."""
    name, stack = read_config(RunConfig, path).name, Client().active_stack
    if stack.orchestrator.flavor != "kubernetes":
        raise SentishiftError(
            f"The stack '{stack.name}' has no Kubernetes to schedule on. Run `sentishift stack`."
        )
    own = f"{PREFIX}{name}:{uuid.uuid4().hex[:8]}"
    schedule = Schedule(name=own, cron_expression=cron)
    try:
        mda_pipeline.with_options(config_path=str(path), schedule=schedule)()
    except Exception as error:
        for each in _schedules(name):
            if each.name == own:
                Client().delete_schedule(each.id)
        if isinstance(error, SentishiftError):
            raise
        raise SentishiftError(
            f"The schedule was not made ({one_line(error)}). Check --cron and the cluster."
        ) from error
    for each in _schedules(name):
        if each.name == own:
            break
        _delete(each)
    return name


def remove(name: str) -> None:
    if not (found := _schedules(name)):
        raise SentishiftError(f"There is no schedule '{name}'. See `sentishift schedule --list`.")
    for each in found:
        _delete(each)


def listed() -> list[dict[str, Any]]:
    return [
        {
            "name": each.name.split(":")[1],
            "cron": each.cron_expression,
            "active": each.active,
            "cron_job": each.run_metadata.get(KUBERNETES_CRON_JOB_METADATA_KEY),
        }
        for each in _schedules(None)
    ]


def _schedules(name: str | None) -> list[ScheduleResponse]:
    """Oldest first."""
    start = f"{PREFIX}{name}:" if name else PREFIX
    found = depaginate(Client().list_schedules, sort_by="created")
    return [each for each in found if each.name.startswith(start)]


def _delete(schedule: ScheduleResponse) -> None:
    """With its token and its running GPU Jobs, both of which ZenML would leave behind."""
    client = Client()
    orchestrator: Any = client._get_orchestrator_for_schedule(schedule)
    snapshots = client.list_snapshots(schedule_id=schedule.id, named_only=False).items
    runs = client.list_pipeline_runs(schedule_id=schedule.id, sort_by="desc:created", size=1).items
    client.delete_schedule(schedule.id)
    if not orchestrator:
        return
    api, namespace = orchestrator.get_kube_client(), orchestrator.config.kubernetes_namespace
    for run in runs:
        BatchV1Api(api).delete_collection_namespaced_job(
            namespace, label_selector=f"run_id={run.id}", propagation_policy="Background"
        )
        if not run.status.is_finished:
            get_logger(__name__).warning(
                "Stopped the run %s. Its finished steps stay cached.", run.name
            )
            publish_failed_pipeline_run(run.id)
    for snapshot in snapshots:
        with suppress(ApiException):
            name = orchestrator.get_token_secret_name(snapshot.id)
            CoreV1Api(api).delete_namespaced_secret(name, namespace)
