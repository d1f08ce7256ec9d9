"""ZenML's Kubernetes step operator, which would write the server's token into each Job's manifest.

This one refers to the Secret in which the orchestrator keeps it. Every `zenml` command must be able
to import a stack's flavors, so this module stands at the top level.
"""

from typing import Any

from zenml.config.step_run_info import StepRunInfo
from zenml.integrations.kubernetes.constants import KUBERNETES_SECRET_TOKEN_KEY_NAME
from zenml.integrations.kubernetes.flavors import KubernetesStepOperatorFlavor
from zenml.integrations.kubernetes.pod_settings import KubernetesPodSettings
from zenml.integrations.kubernetes.step_operators import KubernetesStepOperator

FLAVOR = "sentishift"
TOKEN_VARIABLE = "ZENML_STORE_API_TOKEN"


class DiscreetOperator(KubernetesStepOperator):
    def get_settings(self, container: Any) -> Any:
        settings: Any = super().get_settings(container)
        if not isinstance(container, StepRunInfo):
            return settings
        name = f"zenml-token-{container.snapshot.id}"
        secret = {"secretKeyRef": {"name": name, "key": KUBERNETES_SECRET_TOKEN_KEY_NAME}}
        pod = settings.pod_settings or KubernetesPodSettings()
        env = [*pod.env, {"name": TOKEN_VARIABLE, "valueFrom": secret}]
        return settings.model_copy(update={"pod_settings": pod.model_copy(update={"env": env})})

    def submit_with_allocation(
        self,
        info: StepRunInfo,
        entrypoint_command: list[str],
        environment: dict[str, str],
        allocated_resource_request: Any,
    ) -> None:
        rest = {name: value for name, value in environment.items() if name != TOKEN_VARIABLE}
        super().submit_with_allocation(info, entrypoint_command, rest, allocated_resource_request)


class DiscreetFlavor(KubernetesStepOperatorFlavor):
    @property
    def name(self) -> str:
        return FLAVOR

    @property
    def implementation_class(self) -> type[DiscreetOperator]:
        return DiscreetOperator
