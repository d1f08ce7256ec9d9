"""What flows between the stages, and its form as Arrow tables."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

Latents: TypeAlias = NDArray[np.float32] | sparse.csr_array
Tokens: TypeAlias = list[NDArray[np.int32]]

USUAL, MULTILINGUAL = "usual", "multilingual"


class LatentRows(Protocol):
    """Latents in memory, or in a file."""

    def __getitem__(self, rows: NDArray[np.int64], /) -> Latents: ...


@dataclass(frozen=True, eq=False)
class Sources:
    """The labelled rows of all source domains. `labels` index into `classes`."""

    texts: list[str]
    labels: NDArray[np.int64]
    domains: list[str]
    classes: list[str]
    unlabelled: dict[str, list[str]] = field(default_factory=dict)
    """The target's text under its name, for an encoder that learns from that too."""
    variant: str = USUAL
    """Which of the configured encoders suits their languages, and their targets'."""
    lender: str = ""
    """The URI of a model whose encoder is taken as it is."""

    @property
    def sha256(self) -> str:
        """Of the texts and their labels."""
        return hashlib.sha256(repr((self.texts, self.labels.tolist())).encode()).hexdigest()

    def where(self, keep: NDArray[np.bool_]) -> Self:
        texts, domains = (
            list(compress(each, keep.tolist())) for each in (self.texts, self.domains)
        )
        return replace(self, texts=texts, labels=self.labels[keep], domains=domains)

    def to_table(self) -> pa.Table:
        """The unlabelled rows come last, with null labels."""
        others = [(text, domain) for domain, texts in self.unlabelled.items() for text in texts]
        labels = pa.array(self.classes).take(self.labels)
        columns = {
            "text": _texts(self.texts + [text for text, _ in others]),
            "label": pa.concat_arrays([labels, pa.nulls(len(others), labels.type)]),
            "domain": self.domains + [domain for _, domain in others],
        }
        notes = {"classes": json.dumps(self.classes), "variant": self.variant}
        return pa.table(columns, metadata=notes | {"lender": self.lender})

    @staticmethod
    def lender_of(table: pa.Table) -> str:
        return str(table.schema.metadata.get(b"lender", b"").decode())

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        classes = json.loads(table.schema.metadata[b"classes"])
        index = {name: position for position, name in enumerate(classes)}
        labels = [index[name] for name in table["label"].drop_null().to_pylist()]
        texts, domains, count = table["text"].to_pylist(), table["domain"].to_pylist(), len(labels)
        unlabelled: dict[str, list[str]] = {}
        for text, domain in zip(texts[count:], domains[count:], strict=True):
            unlabelled.setdefault(domain, []).append(text)
        variant = table.schema.metadata.get(b"variant", USUAL.encode()).decode()
        rows = texts[:count], np.array(labels, np.int64), domains[:count]
        return cls(*rows, classes, unlabelled, variant, cls.lender_of(table))


@dataclass(frozen=True, eq=False)
class Target:
    """A target's rows. It has no labels, so no stage that takes it can see any."""

    texts: list[str]
    held_out: NDArray[np.bool_]
    """Rows of the test file: scored, but not shown to the method."""
    group: str
    """Targets of one group have the same filtered sources, and so the same encoder."""

    @property
    def seen_texts(self) -> list[str]:
        return list(compress(self.texts, ~self.held_out))

    def to_table(self) -> pa.Table:
        columns = {"text": _texts(self.texts), "held_out": self.held_out}
        return pa.table(columns, metadata={"group": self.group})

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        return cls(table["text"].to_pylist(), table["held_out"].to_numpy(), cls.group_of(table))

    @staticmethod
    def group_of(table: pa.Table) -> str:
        return str(table.schema.metadata[b"group"].decode())


def labels_to_table(labels: list[str | None]) -> pa.Table:
    return pa.table({"label": pa.array(labels, pa.string())})


def labels_from_table(table: pa.Table) -> list[str | None]:
    return list(table["label"].to_pylist())


def tokens_to_table(tokens: Tokens) -> pa.Table:
    return pa.table({"tokens": pa.array(tokens, pa.large_list(pa.int32()))})


def tokens_from_table(table: pa.Table) -> Tokens:
    values, offsets = _ragged(table["tokens"])
    return np.split(values, offsets[1:-1])


def latents_to_table(latents: Latents) -> pa.Table:
    width = latents.shape[1]
    if isinstance(latents, np.ndarray):
        columns = {"latent": pa.FixedSizeListArray.from_arrays(latents.ravel(), width)}
    else:
        offsets = latents.indptr.astype(np.int64)
        columns = {
            "indices": pa.LargeListArray.from_arrays(offsets, latents.indices.astype(np.int32)),
            "values": pa.LargeListArray.from_arrays(offsets, latents.data),
        }
    return pa.table(columns, metadata={"width": str(width)})


def latents_from_table(table: pa.Table) -> Latents:
    shape = (table.num_rows, int(table.schema.metadata[b"width"]))
    if "latent" in table.column_names:
        return table["latent"].combine_chunks().flatten().to_numpy().reshape(shape)
    indices, offsets = _ragged(table["indices"])
    values, _ = _ragged(table["values"])
    return sparse.csr_array((values, indices, offsets), shape=shape, copy=True)


def _texts(texts: list[str]) -> pa.Array:
    return pa.array(texts, pa.large_string())


def _ragged(column: pa.ChunkedArray) -> tuple[NDArray[Any], NDArray[np.int64]]:
    lists = column.combine_chunks()
    offsets = lists.offsets.to_numpy()
    return lists.flatten().to_numpy(), offsets - offsets[0]
