"""Local state and the switches of the libraries around us."""

import gc
import os
import platform
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

OBJECTS_BETWEEN_COLLECTIONS = 100_000


def home() -> Path:
    return Path(os.environ.get("SENTISHIFT_HOME") or "~/.sentishift").expanduser().resolve()


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{home() / 'mlflow.db'}"


def hardware_signature() -> str:
    """What decides the device and the precision, as far as it shows without loading torch."""
    from numpy._core._multiarray_umath import __cpu_features__ as features

    bf16, gpu = features.get("AVX512BF16", False), bool(shutil.which("nvidia-smi"))
    chosen = [os.environ.get(name) for name in ("SENTISHIFT_DEVICE", "CUDA_VISIBLE_DEVICES")]
    return f"{platform.system()} {platform.machine()} {bf16=} {gpu=} {chosen=}"


def without_credentials(text: str) -> str:
    """Drops `user:password@` and the query, which may be a signature, from any URL in the text."""
    return re.sub(r"(https?://[^?\s]*)\?[^\s'\"]*", r"\1", re.sub(r"(?<=://)[^/\s]+@", "", text))


@contextmanager
def rare_collections() -> Iterator[None]:
    """Libraries make a million lasting objects as they load, which Python would keep scanning."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def turn_telemetry_off() -> None:
    """Runs when the package is imported, before it uses ZenML, MLflow or the model hub."""
    os.environ["ZENML_ANALYTICS_OPT_IN"] = "false"
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
