"""The package that ZenML compiles for Kubeflow. No Kubeflow server takes it here."""

import site

import yaml
from servers import SERVERS
from support import ROOT, free_port, run

# Kubeflow's compiler lives in the servers' environment, which borrows the rest from ours.
BORROWING = f"import site; site.addsitedir({site.getsitepackages()[0]!r})\n"
SUBMITTING = """
from zenml.integrations.kubeflow.orchestrators import KubeflowOrchestrator
KubeflowOrchestrator._upload_and_run_pipeline = lambda *_, **__: None
from zenml.cli import cli
cli()
"""


def test_the_compiled_package_asks_for_a_gpu_for_the_heavy_steps(services, tmp_path):
    env = services.env | {"ZENML_CONFIG_PATH": tmp_path}
    options = ["--name=kubeflow", f"--kubeflow=http://127.0.0.1:{free_port()}/pipeline"]
    run("sentishift", "stack", *options, *services.stack_options, env=env)
    arguments = ["pipeline", "run", "mda_pipeline", "-c", ROOT / "configs" / "kubeflow.yaml"]
    run(SERVERS / "python", "-c", BORROWING + SUBMITTING, *arguments, cwd=tmp_path, env=env)

    (path,) = tmp_path.rglob("pipelines/*.yaml")
    executors = next(yaml.safe_load_all(path.read_text()))["deploymentSpec"]["executors"]
    requests = {
        name.removeprefix("exec-")[:-2]: (*map(wanted.get, ("resourceType", "resourceCount")),)
        for name, each in executors.items()
        if (wanted := each["container"].get("resources", {}).get("accelerator"))
    }
    heavy = ("pretrain", "encode-sources", "encode-targets", "train")
    assert requests == dict.fromkeys(heavy, ("nvidia.com/gpu", "1"))
    assert env["AWS_SECRET_ACCESS_KEY"] not in path.read_text()
