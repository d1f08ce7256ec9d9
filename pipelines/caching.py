"""Cache keys that follow the code.

ZenML hashes only a step's own function, so an edited helper or an upgraded library would give a
stale result. A step's environment is part of its key, and that is where these digests go.
"""

import hashlib
import sys
import uuid
from importlib.metadata import version
from pathlib import Path

import grimp
from zenml.config import CachePolicy
from zenml.steps import BaseStep

from pipelines.placement import Placement
from steps import CODE_VARIABLE

PACKAGES = ("sentishift", "steps", "materializers")
DISTRIBUTIONS = {"lingua": "lingua-language-detector", "sklearn": "scikit-learn", "yaml": "pyyaml"}


class CodeKeys:
    """Reads imports without running them, so a cached run never loads a model library."""

    def __init__(self, placement: Placement | None = None) -> None:
        self._placement = placement or Placement.of(None)
        self._imports = grimp.build_graph(
            *PACKAGES,
            include_external_packages=True,
            exclude_type_checking_imports=True,
            cache_dir=None,
        )
        self._digests: dict[tuple[str, ...], str] = {}

    def cached(self, step: BaseStep, *plugins: str) -> BaseStep:
        """Keys `step` on all that it imports, and on the `module:name` plugins that it loads."""
        roots = (step.entrypoint.__module__, *(plugin.partition(":")[0] for plugin in plugins))
        if roots not in self._digests:
            modules = set(roots).union(*map(self._imports.find_upstream_modules, roots))
            code = b"\0".join(map(_identity, sorted(modules)))
            self._digests[roots] = hashlib.sha256(code).hexdigest()
        return step.with_options(environment={CODE_VARIABLE: self._digests[roots]})

    def accelerated(self, step: BaseStep, *plugins: str) -> BaseStep:
        """Cached, and put where the GPU is. The hardware decides its precision, so it is keyed."""
        return self._placement.accelerated(self.cached(step, *plugins))


def uncached(step: BaseStep) -> BaseStep:
    """`enable_cache=False` alone would give way to a YAML file's `enable_cache: true`."""
    return step.with_options(enable_cache=False, cache_policy=CachePolicy(cache_func=never_alike))


def never_alike() -> str:
    return uuid.uuid4().hex


def _identity(module: str) -> bytes:
    package, *path = module.split(".")
    if package in sys.stdlib_module_names:
        return module.encode()
    if package not in PACKAGES:
        return f"{package}=={version(DISTRIBUTIONS.get(package, package))}".encode()
    location = Path(sys.modules[package].__path__[0], *path)
    return (
        location / "__init__.py" if location.is_dir() else location.with_suffix(".py")
    ).read_bytes()
