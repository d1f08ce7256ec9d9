"""The contract of an encoder."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sentishift.checkpoint import Checkpoint
    from sentishift.config.encoders import EncoderChoice, Tuning
    from sentishift.curves import Curves
    from sentishift.data.records import Latents, Sources, Tokens


@dataclass(frozen=True, eq=False)
class Pretrained:
    """What the earlier stages found or made for the encoder to start from."""

    revision: str
    vectors: Checkpoint | None = None


class Encoder(ABC):
    """Text to tokens to latents. All of its state is its checkpoint."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint

    @classmethod
    @abstractmethod
    def prepare(cls, texts: Sequence[str], choice: EncoderChoice, given: Pretrained) -> Checkpoint:
        """A checkpoint that can tokenise, but not yet encode."""

    @abstractmethod
    def tokenise(self, texts: Sequence[str]) -> Tokens: ...

    @abstractmethod
    def pretrain(
        self, tokens: Tokens, sources: Sources, tuning: Tuning | None, seed: int
    ) -> tuple[Checkpoint, Curves]:
        """A checkpoint that can also encode."""

    @abstractmethod
    def encode(self, tokens: Tokens) -> Latents:
        """One row for each text, which does not depend on the other texts."""

    @property
    def precision(self) -> str:
        """The number format that it encodes in on this machine."""
        return "fp32"

    def encode_texts(self, texts: Sequence[str]) -> Latents:
        return self.encode(self.tokenise(texts))
