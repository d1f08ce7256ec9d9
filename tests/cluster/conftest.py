import secrets
from types import SimpleNamespace

import kubernetes
import pytest
import s3fs
import servers
from image import Image
from node import Node
from support import background, run

# It mends the Kubernetes client, which otherwise cannot read ZenML's Jobs back.
from zenml.integrations.kubernetes import kube_utils  # noqa: F401

NAMESPACE = "zenml"


@pytest.fixture(scope="session")
def image():
    return Image("cpu")


@pytest.fixture(scope="session")
def services(tmp_path_factory):
    """S3, MLflow and ZenML, and the environment of a user who has signed in to them."""
    folder = tmp_path_factory.mktemp("services")
    with background(folder) as start:
        endpoint = servers.start_s3(start)
        keys = {"AWS_ACCESS_KEY_ID": "tests", "AWS_SECRET_ACCESS_KEY": secrets.token_hex()}
        s3 = keys | {"AWS_ENDPOINT_URL": endpoint}
        mlflow = servers.start_mlflow(start, s3)
        zenml, key = servers.start_zenml(start, folder)
        env = servers.QUIET | s3 | {"MLFLOW_TRACKING_URI": mlflow}
        env |= {"ZENML_STORE_URL": zenml, "ZENML_STORE_API_KEY": key}
        files = s3fs.S3FileSystem(
            endpoint_url=endpoint, key="tests", secret="tests", use_listings_cache=False
        )
        options = ["--artifacts", "s3://sentishift/zenml", "--mlflow", mlflow]
        options += ["--s3-endpoint", endpoint, *(f"--secret={each}" for each in keys)]
        yield SimpleNamespace(env=env, files=files, stack_options=options)


@pytest.fixture(scope="session")
def cluster(services, image, tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with background(folder) as start:
        kubeconfig = servers.start_kubernetes(start, folder)
        api = kubernetes.config.new_client_from_config(str(kubeconfig))
        kubernetes.client.CoreV1Api(api).create_namespace({"metadata": {"name": NAMESPACE}})
        env = services.env | {"KUBECONFIG": kubeconfig, "ZENML_CONFIG_PATH": folder / "submitter"}
        for _ in range(2):
            run("sentishift", "stack", "--context=own", *services.stack_options, env=env)
        node = Node(api, NAMESPACE, image, folder / "pods", {"/encoder": tiny_bert})
        node.start()
        batch = kubernetes.client.BatchV1Api(api)
        yield SimpleNamespace(
            env=env,
            node=node,
            files=services.files,
            jobs=lambda: batch.list_namespaced_job(NAMESPACE).items,
            cron_jobs=lambda: batch.list_namespaced_cron_job(NAMESPACE).items,
            secrets=lambda: node.core.list_namespaced_secret(NAMESPACE).items,
        )
        node.stopping.set()
        node.join()
