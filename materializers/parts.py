"""What the materializers share: named parts, one folder each, hashed as they are written."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from zenml.materializers.base_materializer import BaseMaterializer

from sentishift.errors import SentishiftError, one_line

INDEX_FILE = "index.json"

Part = TypeVar("Part")


class DamagedArtifactError(SentishiftError):
    pass


@contextmanager
def reading(uri: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise DamagedArtifactError(
            f"{uri}: a cached result is missing or damaged ({one_line(error)})."
        ) from error


class PartsMaterializer(BaseMaterializer, Generic[Part]):
    """Stores a dict with one part for each target, or group of sources, in a shard."""

    SKIP_REGISTRATION = True

    def save_part(self, name: str, part: Part) -> None:
        raise NotImplementedError

    def load_part(self, name: str) -> Part:
        raise NotImplementedError

    def save(self, data: dict[str, Part]) -> None:
        self._digest = hashlib.sha256()
        self._write(INDEX_FILE, json.dumps(list(data)).encode())
        for name, part in data.items():
            self.artifact_store.makedirs(f"{self.uri}/{name}")
            self.save_part(name, part)

    def compute_content_hash(self, data: dict[str, Part]) -> str:
        """Of what `save` wrote, which ZenML calls first."""
        return self._digest.hexdigest()

    def load(self, data_type: type[Any]) -> dict[str, Part]:
        with reading(self.uri):
            names = json.loads(self._read(INDEX_FILE))
            parts = {name: self.load_part(name) for name in names}
        loaded: dict[str, Part] = data_type(parts)
        return loaded

    def write_files(self, name: str, files: dict[str, bytes]) -> None:
        for file, content in files.items():
            self._write(f"{name}/{file}", content)

    def reader(self, name: str) -> Callable[[str], bytes]:
        return lambda file: self._read(f"{name}/{file}")

    def _write(self, path: str, content: bytes) -> None:
        self._digest.update(content)
        with self.artifact_store.open(f"{self.uri}/{path}", "wb") as file:
            file.write(content)

    def _read(self, path: str) -> bytes:
        with self.artifact_store.open(f"{self.uri}/{path}", "rb") as file:
            return bytes(file.read())
