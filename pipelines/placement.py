"""Where the steps run: on this machine, or in the images of a cluster."""

from dataclasses import dataclass
from typing import Any, Self

from zenml.client import Client
from zenml.config import DockerSettings, ResourceSettings
from zenml.enums import ExecutionMode
from zenml.steps import BaseStep

from sentishift.config import Cluster
from sentishift.environment import hardware_signature
from sentishift.errors import SentishiftError
from steps import SUBMITTED_VARIABLE, project_sha256

HARDWARE_VARIABLE = "SENTISHIFT_HARDWARE"
# ZenML creates it, with the right to start Jobs in its namespace.
LAUNCHING_ACCOUNT = "zenml-service-account"
STEP_MEMORY, GPU_STEP_MEMORY = "3Gi", "6Gi"


@dataclass(frozen=True)
class Placement:
    pipeline: dict[str, Any]
    """ZenML's options for the whole pipeline. A YAML file's own `settings` go over them."""
    heavy_steps: dict[str, Any]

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
        needs_operator = flavor == "kubernetes" and cluster.gpu_image
        if flavor not in ("kubernetes", "kubeflow") or (needs_operator and not stack.step_operator):
            raise SentishiftError(
                f"The settings are for a cluster, and the stack '{stack.name}' is not. Run "
                "`sentishift stack`, or leave 'cluster' out."
            )
        settings: dict[str, Any] = {"docker": _as_it_is(cluster.image)}
        heavy: dict[str, Any] = {
            "environment": {HARDWARE_VARIABLE: cluster.gpu_image or cluster.image}
        }
        deadline = {"active_deadline_seconds": round(cluster.deadline_hours * 3600)}
        if flavor == "kubernetes":
            settings["orchestrator.kubernetes"] = deadline | {
                "concurrency_policy": "Forbid",
                "pod_settings": {"resources": {"requests": {"memory": STEP_MEMORY}}},
            }
        if cluster.gpu_image:
            heavy["settings"] = {"docker": _as_it_is(cluster.gpu_image)}
        if needs_operator:
            settings["step_operator"] = deadline | {"pod_settings": _gpu_pod(cluster.gpu_resource)}
            launcher = {"step_pod_service_account_name": LAUNCHING_ACCOUNT}
            heavy["settings"]["orchestrator.kubernetes"] = launcher
            heavy["step_operator"] = True
        elif cluster.gpu_image:
            # ZenML passes `gpu_count` on to Kubeflow only beside this selector.
            selector = {"node_selectors": {"accelerator": cluster.gpu_resource}}
            heavy["settings"]["orchestrator.kubeflow"] = {"pod_settings": selector}
            heavy["settings"]["resources"] = ResourceSettings(gpu_count=1)
        whole = {"settings": settings, "environment": {SUBMITTED_VARIABLE: project_sha256()}}
        # The only mode that ZenML's Kubeflow orchestrator takes.
        mode = {"execution_mode": ExecutionMode.CONTINUE_ON_FAILURE} if flavor == "kubeflow" else {}
        return cls(whole | mode, heavy)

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


def _gpu_pod(resource: str) -> dict[str, Any]:
    """The Kubernetes step operator ignores `ResourceSettings`."""
    return {
        "resources": {"limits": {resource: "1"}, "requests": {"memory": GPU_STEP_MEMORY}},
        "tolerations": [{"key": resource, "operator": "Exists", "effect": "NoSchedule"}],
    }
