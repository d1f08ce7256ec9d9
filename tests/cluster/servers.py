"""Real servers on loopback: S3, MLflow, ZenML, and Kubernetes without its nodes."""

import json
import os
import secrets
import sys
from pathlib import Path

import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from support import ROOT, free_port, wait_for

INSTALLED = Path(os.environ.get("CLUSTER_TOOLS", ROOT / ".cluster")).absolute()
TOOLS, SERVERS = INSTALLED / "tools" / "bin", INSTALLED / "servers" / "bin"
QUIET = {
    "ZENML_ANALYTICS_OPT_IN": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def answers(url, **options):
    wait_for(lambda: requests.get(url, timeout=30, **options).ok, url)


def start_s3(start):
    url = f"http://127.0.0.1:{(port := free_port())}"
    start("s3", [SERVERS / "moto_server", "-H", "127.0.0.1", "-p", port], QUIET)
    answers(url)
    requests.put(f"{url}/sentishift", timeout=30).raise_for_status()
    return url


def start_mlflow(start, s3):
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = (
        f"-m mlflow server --host 127.0.0.1 --port {port} --workers 1 --backend-store-uri "
        "sqlite:///mlflow.db --artifacts-destination s3://sentishift/mlflow"
    )
    env = QUIET | s3 | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    start("mlflow", [sys.executable, *command.split()], env)
    answers(f"{url}/health")
    return url


def start_zenml(start, folder):
    """Its URL, and the key of a service account."""
    url, password = f"http://127.0.0.1:{(port := free_port())}", secrets.token_hex()
    env = QUIET | {
        "ZENML_CONFIG_PATH": folder / "zenml-server",
        "ZENML_SERVER": "true",
        "ZENML_SERVER_AUTO_ACTIVATE": "1",
        "ZENML_DEFAULT_USER_NAME": "admin",
        "ZENML_DEFAULT_USER_PASSWORD": password,
    }
    app = "zenml.zen_server.zen_server_api:app"
    start("zenml", [SERVERS / "uvicorn", app, "--host", "127.0.0.1", "--port", port], env)
    answers(f"{url}/health")
    session, api = requests.Session(), f"{url}/api/v1"
    login = session.post(f"{api}/login", {"username": "admin", "password": password}).json()
    session.headers["Authorization"] = f"Bearer {login['access_token']}"
    account = session.post(f"{api}/service_accounts", json={"name": "tests", "active": True}).json()
    key = session.post(f"{api}/service_accounts/{account['id']}/api_keys", json={"name": "tests"})
    return url, key.json()["body"]["key"]


def start_kubernetes(start, folder):
    """The kubeconfig of an API server with RBAC, and of the controllers that make Pods."""
    clients, peers, port = free_port(), free_port(), free_port()
    store, token = f"http://127.0.0.1:{clients}", secrets.token_hex()
    start(
        "etcd",
        [
            *(TOOLS / "etcd", "--listen-client-urls", store, "--advertise-client-urls", store),
            *("--listen-peer-urls", f"http://127.0.0.1:{peers}"),
        ],
    )
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    (folder / "signing.pem").write_bytes(
        rsa.generate_private_key(65537, 2048).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
    )
    options = (
        f"--etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 "
        f"--secure-port={port} --cert-dir=certs --token-auth-file=tokens.csv "
        "--authorization-mode=RBAC --service-account-issuer=tests --endpoint-reconciler-type=none "
        "--service-account-key-file=signing.pem --service-account-signing-key-file=signing.pem "
        "--service-cluster-ip-range=10.0.0.0/24"
    )
    start("apiserver", [TOOLS / "kube-apiserver", *options.split()])
    url, authority = f"https://127.0.0.1:{port}", str(folder / "certs" / "apiserver.crt")
    answers(f"{url}/readyz", verify=authority, headers={"Authorization": f"Bearer {token}"})
    config = {
        "clusters": [
            {"name": "own", "cluster": {"server": url, "certificate-authority": authority}}
        ],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "own", "context": {"cluster": "own", "user": "admin"}}],
        "current-context": "own",
    }
    (path := folder / "kubeconfig").write_text(json.dumps(config))
    controllers = "cronjob,job,serviceaccount,clusterrole-aggregation,garbagecollector"
    options = (
        f"--kubeconfig={path} --controllers={controllers} --secure-port=0 --leader-elect=false"
    )
    start("controllers", [TOOLS / "kube-controller-manager", *options.split()])
    return path
