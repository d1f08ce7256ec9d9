"""Latents as Parquet, written and read a few thousand rows at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from zenml.artifact_stores import BaseArtifactStore
from zenml.enums import ArtifactType
from zenml.metadata.metadata_types import MetadataType

from materializers.parquet import FILE
from materializers.parts import PartsMaterializer, reading
from sentishift.data.latent_files import LatentFile

INDEX_FOLDER = "latents-by-encoder"


class LatentFiles(dict[str, Any]):
    """A step returns each part as `Pending`, and the next one gets a `LatentFile`."""


@dataclass(frozen=True, eq=False)
class Pending:
    tables: Iterator[pa.Table]
    """Computed only as they are written."""
    maker: str | None
    """A digest of all that made them, under which later runs look for rows to reuse."""


class LatentsMaterializer(PartsMaterializer[Any]):
    ASSOCIATED_TYPES = (LatentFiles,)
    ASSOCIATED_ARTIFACT_TYPE = ArtifactType.DATA

    def save(self, data: dict[str, Any]) -> None:
        self._rows: dict[str, int] = {}
        super().save(data)

    def save_part(self, name: str, part: Pending) -> None:
        path, table = f"{self.uri}/{name}/{FILE}", next(part.tables)
        options = {"use_dictionary": False, "write_statistics": False, "write_page_checksum": True}
        marks, self._rows[name] = [], 0
        with (
            self.artifact_store.open(path, "wb") as file,
            pq.ParquetWriter(file, table.schema, **options) as writer,
        ):
            self._digest.update(table.schema.serialize())
            while table is not None:
                writer.write_table(table, row_group_size=len(table))
                for batch in table.to_batches():
                    self._digest.update(batch.serialize())
                self._rows[name] += len(table)
                marks += [table["key"].to_numpy().min()] if part.maker else []
                table = next(part.tables, None)
        if part.maker:
            # Named by its size and least key, a file mostly replaces its own forerunner.
            folder = _index_of(self.artifact_store, part.maker)
            self.artifact_store.makedirs(folder)
            mark = f"{self._rows[name].bit_length()}-{min(marks).tobytes().hex()}"
            with self.artifact_store.open(f"{folder}/{mark}", "wb") as file:
                file.write(path.encode())

    def load_part(self, name: str) -> LatentFile:
        return LatentFile(_opener(self.artifact_store, f"{self.uri}/{name}/{FILE}"))

    def extract_metadata(self, data: LatentFiles) -> dict[str, MetadataType]:
        return {"rows": self._rows}


def earlier_files(store: BaseArtifactStore, maker: str) -> Iterator[LatentFile]:
    folder = _index_of(store, maker)
    for mark in sorted(map(str, store.listdir(folder))) if store.exists(folder) else []:
        with suppress(OSError, ValueError), store.open(f"{folder}/{mark}", "rb") as file:
            if path := file.read().decode():
                yield LatentFile(_opener(store, path))


def _index_of(store: BaseArtifactStore, maker: str) -> str:
    return f"{store.path.rstrip('/')}/{INDEX_FOLDER}/{maker}"


def _opener(store: BaseArtifactStore, path: str) -> Callable[[], Any]:
    @contextmanager
    def opened() -> Iterator[pq.ParquetFile]:
        with reading(path), store.open(path, "rb") as file:
            yield pq.ParquetFile(file, page_checksum_verification=True)

    return opened
