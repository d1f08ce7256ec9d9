"""Killed runs, a full disk, servers that are not there, and first runs that meet."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import mlflow
import pytest
from support import free_port

import sentishift

PROGRAM = Path(sys.executable).with_name("sentishift")
TRAIN = ["train", "--source", "books.csv", "--target", "pans.csv", "--method", "source-only"]
TFIDF = [*TRAIN, "--encoder", "tfidf"]
# Runs the command, and sends itself SIGKILL on entering the function that it is given.
KILLED_AT = """
import os, pkgutil, signal, sys, sentishift
owner, _, name = sys.argv.pop(1).rpartition(".")
setattr(pkgutil.resolve_name(owner), name, lambda *a, **k: os.kill(os.getpid(), signal.SIGKILL))
from sentishift.cli import main
main()
"""
IMPATIENT = """
from sentishift.cli import main
from sentishift.promotion import turns
turns.SILENCE_SECONDS = 0.5
main()
"""


@pytest.fixture
def start(files, tmp_path):
    """Starts a process with stores of its own, which do not exist yet."""
    stores = {"SENTISHIFT_HOME": tmp_path / "home", "ZENML_CONFIG_PATH": tmp_path / "zenml"}
    # Python would keep a compiled module that a full disk had cut short.
    stores["PYTHONDONTWRITEBYTECODE"] = 1

    def started(command=(PROGRAM, *TFIDF), env=None, **options):
        env = os.environ | {key: str(value) for key, value in (stores | (env or {})).items()}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=tmp_path, env=env, **pipes, **options)

    return started


def finished(process, code=0):
    output, _ = process.communicate(timeout=300)
    assert process.returncode == code, output[-3000:]
    assert "Traceback" not in output, output[-3000:]
    return output


def whole_versions(tmp_path):
    """How many versions there are; each must predict."""
    if not (tmp_path / "home" / "mlflow.db").exists():
        return 0
    client = mlflow.MlflowClient(uri := f"sqlite:///{tmp_path}/home/mlflow.db", registry_uri=uri)
    versions = client.search_model_versions()
    for version in versions:
        model = sentishift.load(f"{version.source.removeprefix('file://')}/artifacts/model")
        assert model.predict("lid great").tolist() == ["positive"]
    return len(versions)


def test_runs_killed_at_one_place_after_another_leave_no_half_model_and_resume(start, tmp_path):
    places = [
        "zenml.zen_stores.migrations.alembic:Alembic.stamp",
        "mlflow.store.db.utils._upgrade_db",
        "materializers.checkpoints:SafetensorsMaterializer.save_part",
        "mlflow:MlflowClient.log_artifacts",
        "mlflow:MlflowClient.set_registered_model_alias",
    ]
    found = []
    for place in places:
        finished(start([sys.executable, "-c", KILLED_AT, place, *TFIDF]), code=-9)
        found.append(whole_versions(tmp_path))
    assert found == [0, 0, 0, 0, 1]
    output = finished(start([sys.executable, "-c", IMPATIENT, *TFIDF]))
    assert "models:/reviews-pans/1 (unchanged, champion)" in output
    assert output.count("Using cached version") == 6


def test_a_full_disk_gets_one_line_and_two_first_runs_at_once_register_one_version(start, tmp_path):
    def full_at(size):
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    def assert_refused():
        last = finished(start(preexec_fn=full_at(100_000)), code=1).splitlines()[-1]
        assert last.startswith("Error: ")
        assert "space" in last

    assert_refused()
    outputs = [finished(process) for process in [start(), start()]]
    assert all("models:/reviews-pans/1" in output for output in outputs)
    assert_refused()
    assert whole_versions(tmp_path) == 1

    (tmp_path / "scored.csv").write_text("earlier")
    folder = next((tmp_path / "home").rglob("sentishift.json")).parent
    command = [PROGRAM, "predict", folder, "pans.csv", "-o", "scored.csv"]
    assert "scored.csv: cannot be written" in finished(start(command, preexec_fn=full_at(500)), 1)
    assert [path.read_text() for path in tmp_path.glob("scored*")] == ["earlier"]
    assert not list(tmp_path.glob(".*.part"))


@pytest.mark.parametrize(
    ("variable", "complaint"),
    [("MLFLOW_TRACKING_URI", "Error: MLflow at"), ("HF_ENDPOINT", "hub did not supply it")],
)
def test_a_server_that_is_not_there_stops_the_run_soon(start, tmp_path, variable, complaint):
    arguments = [*TRAIN, "--encoder", "some/one"]
    env = {name: os.environ[name] for name in ("SENTISHIFT_HOME", "ZENML_CONFIG_PATH")}
    env["MLFLOW_HTTP_REQUEST_MAX_RETRIES"] = 0
    env |= {
        variable: f"http://127.0.0.1:{free_port()}",
        "HF_HOME": tmp_path / "hub",
        "no_proxy": "127.0.0.1",
    }
    output = finished(start([PROGRAM, *arguments], env), code=1)
    assert complaint in output.splitlines()[-1]
    assert "featurise" not in output
