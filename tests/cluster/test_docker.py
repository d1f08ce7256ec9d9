"""What can be checked of the images and the compose file without a Docker engine."""

import json
import subprocess

from image import build_context, instructions
from servers import SERVERS, TOOLS
from support import ROOT, run


def test_the_dockerfile_passes_hadolint():
    assert not run(SERVERS / "hadolint", ROOT / "docker" / "Dockerfile").stdout


def test_both_flavors_pin_the_torch_that_the_constraints_do():
    (pin,) = [each for each in (ROOT / "constraints.txt").read_text().split() if "torch==" in each]
    for flavor in ("cpu", "cuda"):
        assert any(verb == "RUN" and rest.endswith(pin) for verb, rest in instructions(flavor))


def test_the_image_holds_the_whole_library_and_runs_without_root(image):
    tracked = subprocess.check_output(["git", "ls-files", "src"], cwd=ROOT, text=True).split()
    assert {ROOT / each for each in tracked} <= set(build_context())
    command = image.command(["sh", "-c", "id -u && pip check && sentishift --version"], {})
    user, *_, version = subprocess.check_output(command, env=image.env, text=True).splitlines()
    assert user != "0"
    assert version.startswith("sentishift")


def test_the_compose_file_is_valid_pinned_and_bound_to_loopback():
    command = [TOOLS / "docker-compose", "-f", ROOT / "docker" / "compose.yaml", "config"]
    keys = {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b"}
    services = json.loads(run(*command, "--format", "json", env=keys).stdout)["services"]
    ports = [port for each in services.values() for port in each.get("ports", [])]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 3
    foreign = {each["image"] for each in services.values()} - {services["bucket"]["image"]}
    assert all(image[-1].isdigit() for image in foreign)
    assert run(*command, env=dict.fromkeys(keys, ""), check=False).returncode
