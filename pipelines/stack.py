"""Registers the ZenML stack of a cluster."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from zenml.client import Client
from zenml.enums import StackComponentType as Kind
from zenml.enums import StoreType

from sentishift.environment import without_credentials
from sentishift.errors import SentishiftError
from sentishift_operator import FLAVOR

AWS_VARIABLES = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
FINISHED_JOBS_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class StackWishes:
    name: str
    artifacts: str
    mlflow: str
    context: str
    namespace: str
    s3_endpoint: str | None
    secrets: Sequence[str]
    kubeflow: str | None


def register_stack(wishes: StackWishes) -> None:
    """Creates it or brings it up to date, and makes it the active one."""
    client, name = Client(), wishes.name
    _check(client, wishes)
    earlier = client.list_secrets(name=name).items
    values = (
        client.get_secret(earlier[0].id).secret_values if earlier and not wishes.secrets else {}
    )
    values |= {variable: os.environ[variable] for variable in wishes.secrets}
    keys = {each.lower(): values[each] for each in AWS_VARIABLES if each in values}
    store = {
        "path": wishes.artifacts,
        "client_kwargs": {"endpoint_url": wishes.s3_endpoint} if wishes.s3_endpoint else None,
        "authentication_secret": _secret(client, f"{name}-s3", keys) if keys else None,
    }
    components: dict[Kind, tuple[str, dict[str, Any]]] = {
        Kind.ARTIFACT_STORE: ("s3", store),
        # ZenML demands these two, though the images are used as they are.
        Kind.CONTAINER_REGISTRY: ("default", {"uri": "unused.invalid"}),
        Kind.IMAGE_BUILDER: ("local", {}),
        **(_kubeflow(wishes) if wishes.kubeflow else _kubernetes(client, wishes)),
    }
    ids = {kind: _component(client, kind, name, *each) for kind, each in components.items()}
    if not client.list_stacks(name=name).total:
        client.create_stack(name, ids)
    client.update_stack(
        name,
        component_updates={kind: [each] for kind, each in ids.items()},
        # Steps read ZenML's secrets as they start, so no manifest holds one.
        add_secrets=[_secret(client, name, values)],
        environment={"MLFLOW_TRACKING_URI": wishes.mlflow, "AWS_ENDPOINT_URL": wishes.s3_endpoint},
    )
    client.activate_stack(name)


def _check(client: Client, wishes: StackWishes) -> None:
    if client.zen_store.type != StoreType.REST:
        raise SentishiftError("A cluster needs a ZenML server. Run `zenml login URL` first.")
    if not wishes.artifacts.startswith("s3://"):
        raise SentishiftError("--artifacts: write it as s3://BUCKET/FOLDER.")
    for option, url in {"--mlflow": wishes.mlflow, "--s3-endpoint": wishes.s3_endpoint}.items():
        if url and (not url.startswith("http") or without_credentials(url) != url):
            raise SentishiftError(
                f"{option}: give an http(s) URL without a password, since manifests will show it. "
                "Hand variables such as MLFLOW_TRACKING_PASSWORD over with --secret."
            )
    if unset := [each for each in wishes.secrets if each not in os.environ]:
        # Not quoted, in case it is the secret itself.
        raise SentishiftError(
            f"--secret number {wishes.secrets.index(unset[0]) + 1} names no variable that is set. "
            "Export it, and give its name."
        )


def _kubernetes(client: Client, wishes: StackWishes) -> dict[Kind, tuple[str, dict[str, Any]]]:
    if not client.list_flavors(name=FLAVOR).total:
        client.create_flavor("sentishift_operator.DiscreetFlavor", Kind.STEP_OPERATOR)
    shared = {
        "kubernetes_namespace": wishes.namespace,
        "incluster": True,
        "ttl_seconds_after_finished": FINISHED_JOBS_SECONDS,
    }
    # Pods use their own account; the submitter falls back on the context.
    own = {"kubernetes_context": wishes.context, "pass_zenml_token_as_secret": True}
    return {Kind.ORCHESTRATOR: ("kubernetes", shared | own), Kind.STEP_OPERATOR: (FLAVOR, shared)}


def _kubeflow(wishes: StackWishes) -> dict[Kind, tuple[str, dict[str, Any]]]:
    settings = {"kubeflow_hostname": wishes.kubeflow, "kubeflow_namespace": wishes.namespace}
    return {Kind.ORCHESTRATOR: ("kubeflow", settings | {"synchronous": False})}


def _component(
    client: Client, kind: Kind, name: str, flavor: str, settings: dict[str, Any]
) -> UUID:
    found = client.list_stack_components(name=name, type=kind.value).items
    if not found:
        return client.create_stack_component(name, flavor, kind, settings).id
    if found[0].flavor_name != flavor:
        raise SentishiftError(f"The {kind.value} '{name}' is of another kind. Give another --name.")
    return client.update_stack_component(found[0].id, kind, configuration=settings).id


def _secret(client: Client, name: str, values: dict[str, str]) -> str:
    if not (found := client.list_secrets(name=name).items):
        return client.create_secret(name, values).name
    dropped = [key for key in client.get_secret(found[0].id).values if key not in values]
    return client.update_secret(name, add_or_update_values=values, remove_values=dropped).name
