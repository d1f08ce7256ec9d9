"""Anything learned, as JSON settings and named arrays: no pickle, and no torch to open it."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

FORMAT_VERSION = 4
SETTINGS_FILE = "sentishift.json"
TENSORS_FILE = "sentishift.safetensors"


@dataclass(frozen=True, eq=False)
class Checkpoint:
    settings: dict[str, Any]
    tensors: dict[str, NDArray[Any]] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(json.dumps(self.settings, sort_keys=True).encode())
        for name, tensor in sorted(self.tensors.items()):
            digest.update(f"{name}{tensor.dtype.str}{tensor.shape}".encode())
            digest.update(np.ascontiguousarray(tensor).data)
        return digest.hexdigest()

    def to_files(self) -> dict[str, bytes]:
        header = {"format_version": FORMAT_VERSION, "sha256": self.digest, **self.settings}
        tensors = {name: np.ascontiguousarray(tensor) for name, tensor in self.tensors.items()}
        return {
            TENSORS_FILE: safetensors.numpy.save(tensors),
            SETTINGS_FILE: json.dumps(header, indent=2).encode(),
        }

    @classmethod
    def from_files(cls, read: Callable[[str], bytes]) -> Self:
        """Raises ValueError, with the remedy, if the files are damaged or too new."""
        damaged = "is damaged. Copy it or train it again"
        try:
            settings = json.loads(read(SETTINGS_FILE))
            version, digest = int(settings.pop("format_version")), settings.pop("sha256")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"{SETTINGS_FILE} {damaged}") from error
        if version > FORMAT_VERSION:
            raise ValueError(
                f"it has format version {version}, and this sentishift reads up to "
                f"{FORMAT_VERSION}. Upgrade sentishift"
            )
        try:
            checkpoint = cls(settings, safetensors.numpy.load(read(TENSORS_FILE)))
        except safetensors.SafetensorError as error:
            raise ValueError(f"{TENSORS_FILE} {damaged}") from error
        if checkpoint.digest != digest:
            raise ValueError(f"its checksum differs, so it {damaged}")
        return checkpoint

    @classmethod
    def join(cls, settings: dict[str, Any], **parts: "Checkpoint") -> Self:
        return cls(
            settings | {name: part.settings for name, part in parts.items()},
            {
                f"{name}/{key}": tensor
                for name, part in parts.items()
                for key, tensor in part.tensors.items()
            },
        )

    def with_part(self, name: str, part: "Checkpoint") -> "Checkpoint":
        joined = self.join(self.settings, **{name: part})
        return Checkpoint(joined.settings, self.tensors | joined.tensors)

    def without(self, name: str) -> "Checkpoint":
        return Checkpoint(
            {key: value for key, value in self.settings.items() if key != name},
            {key: each for key, each in self.tensors.items() if not key.startswith(f"{name}/")},
        )

    def part(self, name: str) -> "Checkpoint":
        prefix = f"{name}/"
        return Checkpoint(
            self.settings[name],
            {
                key.removeprefix(prefix): tensor
                for key, tensor in self.tensors.items()
                if key.startswith(prefix)
            },
        )


def text_to_tensor(text: str) -> NDArray[np.uint8]:
    """Vocabularies go with the tensors, which keeps the settings file short enough to read."""
    return np.frombuffer(text.encode(), dtype=np.uint8)


def tensor_to_text(tensor: NDArray[np.uint8]) -> str:
    return tensor.tobytes().decode()
