"""Finds a Hugging Face encoder's files, in a folder or on the hub. Imports no torch."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import huggingface_hub

from sentishift.digests import file_sha256
from sentishift.errors import SentishiftError, one_line

# No pickled weights and no code.
WANTED_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]


def model_folder(name: str, revision: str | None) -> Path:
    """A copy in the hub's local cache is used without asking the hub for a newer one."""
    if Path(name).is_absolute():
        folder = Path(name)
    else:
        with suppress(SentishiftError):
            if _is_complete(cached := _snapshot(name, revision, offline=True)):
                return cached
        folder = _snapshot(name, revision, offline=False)
    if not _is_complete(folder):
        raise SentishiftError(
            f"Encoder '{name}' lacks config.json, a tokenizer or safetensors weights. Choose one "
            "that has all three; pickled weights are never loaded."
        )
    return folder


def model_revision(name: str, revision: str | None) -> str:
    """The hub's commit, or a hash of a folder's files."""
    folder = model_folder(name, revision)
    if not Path(name).is_absolute():
        return folder.name
    digest = hashlib.sha256()
    for path in sorted(_model_files(folder)):
        digest.update(path.name.encode() + bytes.fromhex(file_sha256(path)))
    return digest.hexdigest()


def _model_files(folder: Path) -> Iterator[Path]:
    for pattern in [*WANTED_FILES, "1_Pooling/config.json"]:
        yield from folder.glob(pattern)


def _is_complete(folder: Path) -> bool:
    needs = (["config.json"], ["model*.safetensors"], ["tokenizer.json", "vocab.*", "*.model"])
    return all(any(any(folder.glob(pattern)) for pattern in either) for either in needs)


def _snapshot(name: str, revision: str | None, offline: bool) -> Path:
    try:
        return Path(
            huggingface_hub.snapshot_download(
                name,
                revision=revision,
                allow_patterns=WANTED_FILES,
                ignore_patterns=OTHER_RUNTIMES,
                local_files_only=offline,
            )
        )
    except (OSError, ValueError) as error:
        raise SentishiftError(
            f"Encoder '{name}' is no model folder, and the Hugging Face hub did not supply it "
            f"({one_line(error)}). Check the name and the network, or use tfidf."
        ) from error
