"""Packs a model as an MLflow pyfunc that needs neither this package installed nor a network."""

import hashlib
import json
import os
import shutil
import warnings
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sentishift.digests import code_sha256, file_sha256
from sentishift.model import Model

MODEL_FOLDER, CARD_FILE, CHECKSUMS_FILE = "model", "MODEL_CARD.md", "checksums.json"
PACKAGE = Path(__file__).parent
NOT_SHIPPED = ("__pycache__", "project", "cli", "benchmark")
REQUIREMENTS = [
    "chardet", "click", "fsspec", "mlflow", "numpy", "pandas", "pooch", "pyarrow", "pydantic",
    "pyyaml", "safetensors", "scikit-learn", "scipy", "tqdm",
]  # fmt: skip
WORD_REQUIREMENTS = ["sudachidict-small", "sudachipy"]
ENCODER_REQUIREMENTS = {
    "transformer": ["huggingface-hub", "tokenizers", "torch", "transformers"],
    "word-vectors": WORD_REQUIREMENTS,
    "bilstm": [*WORD_REQUIREMENTS, "torch"],
}


@cache
def library_digest() -> str:
    return code_sha256(PACKAGE, without=NOT_SHIPPED)


def package_digest(model: Model) -> str:
    """Of the model and the code that ships with it, so that a fix to either makes a new version."""
    return hashlib.sha256(f"{model.checkpoint.digest}{library_digest()}".encode()).hexdigest()


def save_pyfunc(model: Model, card: str, scratch: Path) -> Path:
    import mlflow.pyfunc  # Here, since it is slow to load and most runs register nothing.

    model.save(scratch / MODEL_FOLDER)
    unneeded = shutil.ignore_patterns(*NOT_SHIPPED)
    code = shutil.copytree(PACKAGE, scratch / PACKAGE.name, ignore=unneeded)
    # MLflow would otherwise copy the working folder's uv project into the model.
    os.environ["MLFLOW_UV_AUTO_DETECT"] = "false"
    warnings.filterwarnings("ignore", ".*An input example was not provided")
    mlflow.pyfunc.save_model(
        scratch / "pyfunc",
        python_model=str(PACKAGE / "pyfunc_entry.py"),
        artifacts={"model": str(scratch / MODEL_FOLDER)},
        code_paths=[str(code)],
        pip_requirements=pinned_requirements(model),
        signature=_output_signature(model),
    )
    (scratch / "pyfunc" / CARD_FILE).write_text(card, encoding="utf-8")
    files = (
        path for path in (scratch / "pyfunc").rglob("*") if path.is_file() and path.suffix != ".pyc"
    )
    sums = {path.relative_to(scratch / "pyfunc").as_posix(): file_sha256(path) for path in files}
    (scratch / "pyfunc" / CHECKSUMS_FILE).write_text(json.dumps(sums, indent=2))
    return scratch / "pyfunc"


def _output_signature(model: Model) -> Any:
    """Tells Spark the columns. One of the inputs would refuse lists and empty frames."""
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, Schema

    shares = [ColSpec("double", f"p_{name}") for name in model.classes_]
    return ModelSignature(outputs=Schema([ColSpec("string", "prediction"), *shares]))


def is_intact(pyfunc: Path) -> bool:
    try:
        sums = json.loads((pyfunc / CHECKSUMS_FILE).read_bytes())
        return all(file_sha256(pyfunc / name) == digest for name, digest in sums.items())
    except (OSError, ValueError):
        return False


def pinned_requirements(model: Model) -> list[str]:
    kind = model.checkpoint.settings["encoder"]["kind"]
    names = REQUIREMENTS + ENCODER_REQUIREMENTS.get(kind, [])
    # A local suffix, as in 2.13.0+cpu, names a build that package indexes do not have.
    return [f"{name}=={version(name).partition('+')[0]}" for name in sorted(names)]
