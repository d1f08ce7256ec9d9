"""The literal command, from copies of the project."""

import json
import re
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from support import QUICK, copy_project, run

ZENML = Path(sys.executable).with_name("zenml")
COMMAND = ["pipeline", "run", "mda_pipeline"]


def write_config(folder, **settings):
    base = {"sources": "books.csv", "targets": "pans.csv", "encoder": "tfidf", "method": QUICK}
    (folder / "sentishift.yaml").write_text(json.dumps(base | settings))


def started_steps(result):
    plain = re.sub(r"\x1b\[[\d;]*m", "", result.stdout + result.stderr)
    return set(re.findall(r"Step `?(\w+?)(?:_0)?`? has started", plain))


def install(requirement, folder):
    """A new environment with its own sentishift, which borrows the other packages from this one."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(folder / "bin" / "python", "-m", "pip", "install", *options, requirement)
    assert not (packages / "steps").exists()
    return folder / "bin" / "python"


@pytest.fixture
def own_steps(tmp_path):
    for name in ("steps", "pipelines", "materializers"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise RuntimeError('these are the users')")


def test_a_wheel_runs_the_bundled_example_beside_a_users_steps(tmp_path, own_steps):
    project = copy_project(tmp_path / "project")
    run("python", "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", project, cwd=project)
    python = install(*project.glob("*.whl"), tmp_path / "env")
    fresh = {"SENTISHIFT_HOME": tmp_path / "home", "ZENML_CONFIG_PATH": tmp_path / "zenml"}
    output = run(python, ZENML, *COMMAND, cwd=tmp_path, env=fresh).stderr
    assert "running the bundled example" in output
    assert "sentishift predict models:/demo-kitchen/1" in output


def test_a_git_url_install_runs_both_commands(tmp_path, files, own_steps):
    project = copy_project(tmp_path / "project")
    identity = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false"
    for command in ("init -q", "add .", f"{identity} commit -qm test"):
        subprocess.run(["git", *command.split()], cwd=project, check=True)
    python = install(f"git+{project.as_uri()}", tmp_path / "env")
    write_config(tmp_path, name="git")
    assert "models:/git-pans/1" in run(python, ZENML, *COMMAND, cwd=tmp_path).stderr
    arguments = "train --source books.csv --target tents.csv --encoder tfidf --name git"
    result = run(python.with_name("sentishift"), *arguments.split(), cwd=tmp_path)
    assert "models:/git-tents/1" in result.stderr


def test_editing_library_code_reruns_exactly_what_imports_it(tmp_path, files):
    project = copy_project(tmp_path / "project")
    write_config(tmp_path, name="edited")
    copy = {"PYTHONPATH": f"{project / 'src'}:{project}"}

    def after_editing(*modules):
        for module in modules:
            with (project / "src" / "sentishift" / module).open("a") as file:
                file.write("\nEDITED = True\n")
        result = run("zenml", *COMMAND, cwd=tmp_path, env=copy)
        return started_steps(result) - {
            "ingest",
            "check_registry",
            "locate_encoder",
            "report",
            "publish",
        }

    assert len(after_editing()) == 6
    assert after_editing("methods/wdirl.py", "encoders/transformer/tuning.py") == set()
    # The results come out equal, so the steps after these stay cached.
    assert after_editing("methods/batches.py") == {"train"}
    assert after_editing("metrics.py") == {"evaluate"}
    encoding = {"featurise", "pretrain", "encode_sources", "encode_targets"}
    assert after_editing("encoders/tfidf.py") == encoding
