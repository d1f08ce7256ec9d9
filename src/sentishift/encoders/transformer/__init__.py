"""Any Hugging Face encoder, frozen or tuned on the source labels.

`transformers` takes seconds to import, so only the methods that need it do so.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from tokenizers import Tokenizer

from sentishift.checkpoint import Checkpoint, tensor_to_text, text_to_tensor
from sentishift.encoders.base import Encoder, Pretrained
from sentishift.encoders.hub import model_folder, model_revision
from sentishift.encoders.sequences import shorten
from sentishift.encoders.transformer.inference import TYPICAL_TEXTS, FastEncoder, number_format

if TYPE_CHECKING:
    from transformers import PreTrainedModel

    from sentishift.config.encoders import EncoderChoice, Tuning
    from sentishift.curves import Curves
    from sentishift.data.records import Latents, Sources, Tokens

TEXTS_TOKENISED_AT_ONCE = 4096
# In formats 1 to 3, `auto` never meant int8, and those models keep their answers.
STORED_PRECISIONS = {"auto": "fastest"}


class TransformerEncoder(Encoder):
    @classmethod
    def prepare(cls, texts: Sequence[str], choice: EncoderChoice, given: Pretrained) -> Checkpoint:
        from sentishift.encoders.transformer import pretrained

        folder = model_folder(choice.name, given.revision)
        tokenizer, conventions = pretrained.describe(folder, choice)
        settings = {
            "kind": "transformer",
            "name": choice.name,
            "revision": given.revision,
            "layers": choice.layers,
            "precision": STORED_PRECISIONS.get(choice.precision, choice.precision),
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
        from sentishift.encoders.transformer.tuning import tune

        model, curves = self._published_network(), {}
        if tuning:
            typical = self.tokenise(TYPICAL_TEXTS)
            curves = tune(model, self.checkpoint.settings, tokens, sources, tuning, seed, typical)
        return self._with_weights(model), curves

    def _published_network(self) -> PreTrainedModel:
        from sentishift.encoders.transformer import pretrained

        settings = self.checkpoint.settings
        return pretrained.load(
            model_folder(settings["name"], settings["revision"]), settings["layers"]
        )

    def _with_weights(self, model: PreTrainedModel) -> Checkpoint:
        from sentishift.encoders.transformer import network

        return self.checkpoint.with_part("network", network.to_checkpoint(model))

    @property
    def precision(self) -> str:
        network = self.checkpoint.part("network")
        return str(number_format(network, self.checkpoint.settings["precision"]))

    @cached_property
    def _fast_encoder(self) -> FastEncoder:
        settings, network = self.checkpoint.settings, self.checkpoint.part("network")
        typical = self.tokenise(TYPICAL_TEXTS)
        return FastEncoder(network, settings["pooling"], settings["precision"], typical)

    def encode(self, tokens: Tokens) -> Latents:
        return self._fast_encoder(tokens)
