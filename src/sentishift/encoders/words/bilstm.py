"""C-CycleGAN's text encoder: the encoding half of an autoencoder of source and target text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray

from sentishift.checkpoint import Checkpoint
from sentishift.encoders.sequences import encode_in_batches
from sentishift.encoders.words.autoencoder import LATENT_WIDTH, Reader, pretrain
from sentishift.encoders.words.bag import BATCH_TOKENS, WordVectorEncoder
from sentishift.encoders.words.vectors import Matrix
from sentishift.hardware import best_device, seeded

if TYPE_CHECKING:
    from sentishift.config.encoders import EncoderChoice, Tuning
    from sentishift.curves import Curves
    from sentishift.data.records import Latents, Sources, Tokens
    from sentishift.encoders.base import Pretrained


class BiLstmEncoder(WordVectorEncoder):
    @classmethod
    def prepare(cls, texts: Sequence[str], choice: EncoderChoice, given: Pretrained) -> Checkpoint:
        words = super().prepare(texts, choice, given)
        schedule = choice.autoencoder.model_dump()
        return Checkpoint(words.settings | {"autoencoder": schedule}, words.tensors)

    def pretrain(
        self, tokens: Tokens, sources: Sources, tuning: Tuning | None, seed: int
    ) -> tuple[Checkpoint, Curves]:
        unlabelled = [text for texts in sources.unlabelled.values() for text in texts]
        settings = self.checkpoint.settings
        with seeded(seed):
            reader = Reader(self.table, settings["autoencoder"]["long_memory"])
            curves = pretrain(reader, tokens + self.tokenise(unlabelled), settings["autoencoder"])
        state = {name: tensor.cpu().numpy() for name, tensor in reader.lstm.state_dict().items()}
        return self.checkpoint.with_part("lstm", Checkpoint({}, state)), curves

    @cached_property
    def _reader(self) -> Reader:
        with seeded(0):  # Leaves the caller's random numbers alone.
            reader = Reader(self.table, long_memory=False)
        state = self.checkpoint.part("lstm").tensors
        reader.lstm.load_state_dict({name: torch.tensor(array) for name, array in state.items()})
        return reader.to(best_device())

    @torch.inference_mode()
    def encode(self, tokens: Tokens) -> Latents:
        device = best_device()

        def read(ids: NDArray[np.int32]) -> Matrix:
            return np.asarray(self._reader(torch.from_numpy(ids).to(device)).cpu().numpy())

        return encode_in_batches(tokens, read, LATENT_WIDTH, BATCH_TOKENS)
