"""Follows the Dockerfile without Docker, in a file system that holds nothing else of ours."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from servers import INSTALLED, TOOLS
from support import ROOT

SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/opt", sys.base_prefix]
PIP_SETTINGS = ("PIP_", "SSL_", "REQUESTS_CA", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


def instructions(flavor):
    """Those of the stages that make this flavor."""
    text = re.sub(r"^#.*\n|\\\n", "", (ROOT / "docker" / "Dockerfile").read_text(), flags=re.M)
    for stage in text.split("\nFROM ")[1:]:
        first, *lines = stage.splitlines()
        if first.split()[-1] in ("base", flavor, "${FLAVOR}"):
            yield from (line.split(maxsplit=1) for line in lines if line)


def build_context():
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    return [path for line in lines if line.startswith("!") for path in ROOT.glob(line[1:])]


class Image:
    """Like Docker, it keeps the layers of packages while their inputs stay the same."""

    def __init__(self, flavor):
        self.root, self.folder, self.user = INSTALLED / f"image-{flavor}", "/", "0"
        self.env = {"PATH": f"{sys.base_prefix}/bin:/usr/bin:/bin"}
        for name in ("src", "app"):
            shutil.rmtree(self.root / name, ignore_errors=True)
        for name in ("venv", "src", "app", "layers"):
            (self.root / name).mkdir(parents=True, exist_ok=True)
        history, is_kept = hashlib.sha256(), True
        for verb, rest in instructions(flavor):
            history.update(rest.encode())
            if verb == "ENV":
                rest = rest.replace("$PATH", self.env["PATH"])
                self.env |= dict(each.split("=", 1) for each in shlex.split(rest))
            elif verb == "WORKDIR":
                self.folder = rest
            elif verb == "USER":
                self.user = rest.split(":")[0]
            elif verb == "COPY":
                is_kept &= rest != ". ."
                history.update(self._copy(rest.split()[:-1]))
            elif verb == "RUN" and not (self.root / "layers" / history.hexdigest()).exists():
                self._run(rest)
                if is_kept:
                    (self.root / "layers" / history.hexdigest()).touch()

    def _copy(self, names):
        context, is_all = build_context(), names == ["."]
        paths = context if is_all else [ROOT / name for name in names]
        for path in paths:
            assert path in context, f".dockerignore leaves {path} out"
            copy = self.root / "src" / (path.relative_to(ROOT) if is_all else path.name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        return b"".join(path.read_bytes() for path in paths)

    def _run(self, script):
        own = {
            key: each for key, each in os.environ.items() if key.upper().startswith(PIP_SETTINGS)
        }
        home = {each: each for each in Path.home().glob(".config/pip")}
        own |= {"HOME": str(Path.home()), "TORCH_INDEX": os.environ.get("TORCH_INDEX", "")}
        command = self.command(["sh", "-c", script], home, writable=True)
        done = subprocess.run(command, env=self.env | own, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]

    def command(self, arguments, mounts, hostname="image", writable=False):
        options = [TOOLS / "bwrap", "--unshare-user", "--unshare-uts", "--die-with-parent"]
        options += ["--uid", self.user, "--hostname", hostname, "--chdir", self.folder]
        options += ["--ro-bind", "/proc", "/proc", "--ro-bind", "/sys", "/sys"]
        options += ["--dev", "/dev", "--tmpfs", "/tmp"]
        for inside, outside in ({each: each for each in SYSTEM} | mounts).items():
            options += ["--ro-bind-try", outside, inside]
        for name in ("venv", "src", "app"):
            options += ["--bind" if writable else "--ro-bind", self.root / name, f"/{name}"]
        return list(map(str, [*options, *arguments]))
