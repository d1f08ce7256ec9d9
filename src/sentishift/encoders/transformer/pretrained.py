"""Reads a pretrained model's folder: its weights, its tokenizer and how it expects to be used."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel

from sentishift.encoders.transformer.network import quiet_loading
from sentishift.errors import SentishiftError, one_line
from sentishift.hardware import seeded

if TYPE_CHECKING:
    from sentishift.config.encoders import EncoderChoice

E5_FAMILY = re.compile(r"(^|[-_])e5[-_](small|base|large)", re.IGNORECASE)
# RoBERTa and its kin count positions from 2.
RESERVED_POSITIONS = 2
# Models of one language have 30,000 to 50,000 tokens; multilingual ones 105,000 or more.
MULTILINGUAL_VOCABULARY = 100_000


def describe(folder: Path, choice: EncoderChoice) -> tuple[Tokenizer, dict[str, Any]]:
    with _reading(folder):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        wrapper = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if config.is_encoder_decoder or not wrapper.is_fast:
        raise SentishiftError(
            f"Encoder '{choice.name}' has a decoder, or no fast tokenizer. Choose a BERT-like one."
        )
    tokenizer = wrapper.backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    positions = getattr(config, "max_position_embeddings", choice.max_tokens)
    limit = wrapper.model_max_length
    if limit > positions:
        limit = positions - RESERVED_POSITIONS
    return tokenizer, {
        "prefix": _usual_prefix(choice.name) if choice.prefix is None else choice.prefix,
        "pooling": choice.pooling or _usual_pooling(folder),
        "max_tokens": min(choice.max_tokens, limit),
        "multilingual": tokenizer.get_vocab_size() >= MULTILINGUAL_VOCABULARY,
    }


def load(folder: Path, layers: int | None) -> PreTrainedModel:
    """With `layers`, at most so many of the lowest."""
    # Seeded because weights that the files lack, such as an unused pooler, are drawn at random.
    with _reading(folder), seeded(0):
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if layers and layers < config.num_hidden_layers:
            config.num_hidden_layers = layers
            if kinds := getattr(config, "layer_types", None):
                config.layer_types = kinds[:layers]
        model: PreTrainedModel = AutoModel.from_pretrained(
            folder, config=config, dtype=torch.float32, use_safetensors=True,
            trust_remote_code=False,
        )  # fmt: skip
    return model


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        with quiet_loading():
            yield
    except (OSError, ValueError, SafetensorError) as error:
        raise SentishiftError(
            f"{folder}: not usable as an encoder ({one_line(error)}). Choose one that the "
            "transformers library loads without remote code."
        ) from error


def _usual_prefix(name: str) -> str:
    # E5 was trained with this prefix, but its files do not say so.
    path = Path(name)
    in_hub_cache = path.parent.name == "snapshots"
    return "query: " if E5_FAMILY.search((path.parents[1] if in_hub_cache else path).name) else ""


def _usual_pooling(folder: Path) -> str:
    path = folder / "1_Pooling" / "config.json"
    stated = json.loads(path.read_bytes()) if path.is_file() else {}
    is_cls = stated.get("pooling_mode_cls_token") or stated.get("pooling_mode") == "cls"
    return "cls" if is_cls else "mean"
