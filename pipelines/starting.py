"""Spares a run the seconds that ZenML would spend on what it does not use."""

from collections.abc import Iterator
from contextlib import contextmanager

from zenml.integrations.registry import integration_registry

from sentishift.environment import rare_collections

# ZenML would import both libraries, for materializers that pickle.
UNUSED_INTEGRATIONS = ("pytorch", "sklearn")


@contextmanager
def without_delays() -> Iterator[None]:
    known = integration_registry.integrations
    hidden = {name: known.pop(name) for name in UNUSED_INTEGRATIONS if name in known}
    try:
        with rare_collections():
            yield
    finally:
        known.update(hidden)
