"""Where the steps run: on this machine, or in the images of a cluster."""

from dataclasses import dataclass
from typing import Any, Self

from zenml.client import Client
from zenml.config import DockerSettings, ResourceSettings
from zenml.enums import ExecutionMode
from zenml.steps import BaseStep

from sentishift.config.runs import Cluster
from sentishift.environment import hardware_signature
from sentishift.errors import SentishiftError
from sentishift.presets import merged
from steps import SUBMITTED_VARIABLE, project_sha256

HARDWARE_VARIABLE = "SENTISHIFT_HARDWARE"
# ZenML creates it, with the right to start Jobs in its namespace.
LAUNCHING_ACCOUNT = "zenml-service-account"
STEP_MEMORY, GPU_STEP_MEMORY = "3Gi", "6Gi"

Options = dict[str, Any]


@dataclass(frozen=True)
class Placement:
    pipeline: Options
    """ZenML's options for the whole pipeline. A YAML file's own `settings` go over them."""
    heavy_steps: Options

    @classmethod
    def of(cls, cluster: Cluster | None) -> Self:
        stack = Client().active_stack
        if not cluster and stack.orchestrator.config.is_remote:
            # ZenML would upload the whole project folder, with any reviews that lie in it.
            raise SentishiftError(
                f"The stack '{stack.name}' is remote, but this run has no 'cluster' settings. Add "
                "them as in configs/cluster.yaml, or run `zenml stack set default`."
            )
        if not cluster:
            return cls({}, {"environment": {HARDWARE_VARIABLE: hardware_signature()}})
        flavor = stack.orchestrator.flavor
        lacks_operator = flavor == "kubernetes" and cluster.gpu_image and not stack.step_operator
        if flavor not in ORCHESTRATORS or lacks_operator:
            raise SentishiftError(
                f"The settings are for a cluster, and the stack '{stack.name}' is not. Run "
                "`sentishift stack`, or leave 'cluster' out."
            )
        whole: Options = {
            "settings": {"docker": _as_it_is(cluster.image)},
            "environment": {SUBMITTED_VARIABLE: project_sha256()},
        }
        own, on_gpu = ORCHESTRATORS[flavor](cluster)
        heavy: Options = {"environment": {HARDWARE_VARIABLE: cluster.gpu_image or cluster.image}}
        if cluster.gpu_image:
            heavy = merged(heavy, on_gpu, {"settings": {"docker": _as_it_is(cluster.gpu_image)}})
        return cls(merged(whole, own), heavy)

    def accelerated(self, step: BaseStep) -> BaseStep:
        return step.with_options(**self.heavy_steps)


def _as_it_is(image: str) -> DockerSettings:
    """The image holds the code, so nothing is built and nothing uploaded."""
    return DockerSettings(
        parent_image=image,
        skip_build=True,
        allow_including_files_in_images=False,
        allow_download_from_code_repository=False,
        allow_download_from_artifact_store=False,
    )


def _kubernetes(cluster: Cluster) -> tuple[Options, Options]:
    deadline = {"active_deadline_seconds": round(cluster.deadline_hours * 3600)}
    pod = {"resources": {"requests": {"memory": STEP_MEMORY}}}
    own = deadline | {"concurrency_policy": "Forbid", "pod_settings": pod}
    # The step operator ignores `ResourceSettings`.
    gpu_pod = {
        "resources": {
            "limits": {cluster.gpu_resource: "1"},
            "requests": {"memory": GPU_STEP_MEMORY},
        },
        "tolerations": [
            {"key": cluster.gpu_resource, "operator": "Exists", "effect": "NoSchedule"}
        ],
    }
    operator = {"step_operator": deadline | {"pod_settings": gpu_pod}} if cluster.gpu_image else {}
    launcher = {"orchestrator.kubernetes": {"step_pod_service_account_name": LAUNCHING_ACCOUNT}}
    return (
        {"settings": {"orchestrator.kubernetes": own, **operator}},
        {"settings": launcher, "step_operator": True},
    )


def _kubeflow(cluster: Cluster) -> tuple[Options, Options]:
    """ZenML passes `gpu_count` on only beside a node selector, and its settings drop that."""
    orchestrator: Any = Client().active_stack.orchestrator
    usual = type(orchestrator)._configure_container_resources

    def with_selector(task: Any, resources: ResourceSettings, _: object) -> Any:
        selector = ("accelerator", cluster.gpu_resource) if resources.gpu_count else None
        return usual(orchestrator, task, resources, selector)

    orchestrator._configure_container_resources = with_selector
    the_only_mode = {"execution_mode": ExecutionMode.CONTINUE_ON_FAILURE}
    return the_only_mode, {"settings": {"resources": ResourceSettings(gpu_count=1)}}


ORCHESTRATORS = {"kubernetes": _kubernetes, "kubeflow": _kubeflow}
"""Each gives its options for the pipeline, and for a step on a GPU."""
