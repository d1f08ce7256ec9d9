"""Sentiment classifiers for a new domain, from labelled reviews of others."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from sentishift.environment import turn_telemetry_off

if TYPE_CHECKING:
    from sentishift.errors import SentishiftError
    from sentishift.fitting import fit
    from sentishift.loading import load
    from sentishift.model import Model

__all__ = ["Model", "SentishiftError", "fit", "load"]

turn_telemetry_off()

_MODULES = {"Model": "model", "SentishiftError": "errors", "fit": "fitting", "load": "loading"}


def __getattr__(name: str) -> Any:
    # On demand, so that `sentishift --help` and cached steps import little.
    if name not in _MODULES:
        raise AttributeError(f"module 'sentishift' has no attribute '{name}'")
    return resolve_name(f"sentishift.{_MODULES[name]}:{name}")
