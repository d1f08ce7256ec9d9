"""BERT's forward pass over the tokens of many texts, laid end to end without padding."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from sentishift.checkpoint import Checkpoint
from sentishift.encoders.transformer.products import Product

if TYPE_CHECKING:
    from sentishift.data.records import Tokens

COUNTING_FROM_THE_PAD = ("roberta", "xlm-roberta", "camembert")


def is_bert(config: dict[str, Any]) -> bool:
    return (
        config["model_type"] in ("bert", *COUNTING_FROM_THE_PAD)
        and config.get("hidden_act", "gelu") == "gelu"
        and not config.get("is_decoder")
    )


class Layer(NamedTuple):
    query_key_value: Product
    attended: Product
    attended_norm: Product
    widened: Product
    narrowed: Product
    narrowed_norm: Product


class Bert:
    """Built from the stored tensors alone, so predicting does not wait for `transformers`."""

    def __init__(
        self,
        network: Checkpoint,
        product: Callable[[Tensor, Tensor], Product],
        device: torch.device,
        dtype: torch.dtype,
        depth: int | None = None,
    ) -> None:
        """With `depth`, it is only so many of the lowest layers."""
        config, self._device = network.settings, device

        def tensor(name: str) -> Tensor:
            array = np.require(network.tensors[name], requirements="W")
            return torch.from_numpy(array).to(device, dtype)

        def linear(*names: str) -> Product:
            return product(
                torch.cat([tensor(f"{name}.weight") for name in names]),
                torch.cat([tensor(f"{name}.bias") for name in names]),
            )

        def norm(name: str) -> Product:
            weight, bias = tensor(f"{name}.LayerNorm.weight"), tensor(f"{name}.LayerNorm.bias")
            least = config["layer_norm_eps"]
            return lambda rows: functional.layer_norm(rows, weight.shape, weight, bias, least)

        self._heads = config["num_attention_heads"]
        self._pad = config["pad_token_id"] if config["model_type"] != "bert" else None
        self._words = tensor("embeddings.word_embeddings.weight")
        first_segment = tensor("embeddings.token_type_embeddings.weight")[0]
        self._places = tensor("embeddings.position_embeddings.weight") + first_segment
        self._norm = norm("embeddings")
        self._layers = [
            Layer(
                linear(*(f"{name}.attention.self.{each}" for each in ("query", "key", "value"))),
                linear(f"{name}.attention.output.dense"),
                norm(f"{name}.attention.output"),
                linear(f"{name}.intermediate.dense"),
                linear(f"{name}.output.dense"),
                norm(f"{name}.output"),
            )
            for name in map("encoder.layer.{}".format, range(depth or config["num_hidden_layers"]))
        ]

    def __call__(self, tokens: Tokens) -> list[Tensor]:
        """The states of each run of equally long texts, as texts by tokens by width."""
        shapes = [(len(list(run)), length) for length, run in groupby(map(len, tokens))]
        ids, places = (
            torch.from_numpy(np.concatenate(each)).to(self._device, torch.int64)
            for each in (tokens, [self._places_of(each) for each in tokens])
        )
        states = self._norm(self._words[ids] + self._places[places])
        for layer in self._layers:
            runs = _runs(layer.query_key_value(states), shapes)
            attended = torch.cat([self._attend(run) for run in runs])
            states = layer.attended_norm(layer.attended(attended).add_(states))
            widened = torch.ops.aten.gelu_(layer.widened(states))
            states = layer.narrowed_norm(layer.narrowed(widened).add_(states))
        return _runs(states, shapes)

    def _places_of(self, ids: NDArray[np.int32]) -> NDArray[np.int64]:
        if self._pad is None:
            return np.arange(len(ids))
        return np.asarray(np.cumsum(ids != self._pad) * (ids != self._pad) + self._pad)

    def _attend(self, run: Tensor) -> Tensor:
        texts, length, _ = run.shape
        # On a CPU, attention over short sequences is faster in fp32 than in bf16.
        wide = run.float() if run.is_cpu else run
        query, key, value = wide.view(texts, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value)
        return attended.transpose(1, 2).reshape(texts * length, -1).to(run.dtype)


def _runs(rows: Tensor, shapes: list[tuple[int, int]]) -> list[Tensor]:
    parts = rows.split([texts * length for texts, length in shapes])
    return [part.view(*shape, -1) for part, shape in zip(parts, shapes, strict=True)]
