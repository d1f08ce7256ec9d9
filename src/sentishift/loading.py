"""`sentishift.load`."""

from os import PathLike, fspath
from pathlib import Path

from sentishift.model import Model


def load(model: str | PathLike[str]) -> Model:
    """Opens a folder, `models:/NAME@ALIAS` or `models:/NAME/VERSION`. It runs no stored code."""
    location = fspath(model)
    if not location.startswith("models:/"):
        return Model.read(Path(location).expanduser())
    from sentishift.registry import load_registered

    return load_registered(location)
