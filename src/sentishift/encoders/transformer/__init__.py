"""Any Hugging Face encoder, frozen or tuned on the source labels."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from tokenizers import Tokenizer
from transformers import PreTrainedModel

from sentishift.checkpoint import Checkpoint, tensor_to_text, text_to_tensor
from sentishift.encoders.base import Encoder, Pretrained
from sentishift.encoders.hub import model_folder, model_revision
from sentishift.encoders.sequences import shorten
from sentishift.encoders.transformer import network, pretrained
from sentishift.encoders.transformer.inference import FastEncoder
from sentishift.encoders.transformer.tuning import tune

if TYPE_CHECKING:
    from sentishift.config import EncoderChoice, Tuning
    from sentishift.curves import Curves
    from sentishift.data.records import Latents, Sources, Tokens

TEXTS_TOKENISED_AT_ONCE = 4096


class TransformerEncoder(Encoder):
    @classmethod
    def prepare(cls, texts: Sequence[str], choice: EncoderChoice, given: Pretrained) -> Checkpoint:
        folder = model_folder(choice.name, given.revision)
        tokenizer, conventions = pretrained.describe(folder, choice)
        settings = {
            "kind": "transformer",
            "name": choice.name,
            "revision": given.revision,
            "precision": choice.precision,
            **conventions,
        }
        return Checkpoint(settings, {"tokenizer": text_to_tensor(tokenizer.to_str())})

    @classmethod
    def frozen(cls, choice: EncoderChoice) -> Self:
        """As it was published, ready to encode."""
        given = Pretrained(model_revision(choice.name, choice.revision))
        tokenizer = cls(cls.prepare([], choice, given))
        return cls(tokenizer._with_weights(tokenizer._published_network()))

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.from_str(tensor_to_text(self.checkpoint.tensors["tokenizer"]))

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        prefix, limit = self.checkpoint.settings["prefix"], self.checkpoint.settings["max_tokens"]
        return [
            shorten(np.array(encoding.ids, dtype=np.int32), limit)
            for start in range(0, len(texts), TEXTS_TOKENISED_AT_ONCE)
            for encoding in self._tokenizer.encode_batch_fast(
                [prefix + text for text in texts[start : start + TEXTS_TOKENISED_AT_ONCE]]
            )
        ]

    def pretrain(
        self, tokens: Tokens, sources: Sources, tuning: Tuning | None, seed: int
    ) -> tuple[Checkpoint, Curves]:
        model, settings = self._published_network(), self.checkpoint.settings
        curves = tune(model, settings, tokens, sources, tuning, seed) if tuning else {}
        return self._with_weights(model), curves

    def _published_network(self) -> PreTrainedModel:
        settings = self.checkpoint.settings
        return pretrained.load(model_folder(settings["name"], settings["revision"]))

    def _with_weights(self, model: PreTrainedModel) -> Checkpoint:
        return self.checkpoint.with_part("network", network.to_checkpoint(model))

    @cached_property
    def _fast_encoder(self) -> FastEncoder:
        settings = self.checkpoint.settings
        model = network.from_checkpoint(self.checkpoint.part("network"))
        return FastEncoder(model, settings["pooling"], settings["precision"])

    def encode(self, tokens: Tokens) -> Latents:
        return self._fast_encoder(tokens)
