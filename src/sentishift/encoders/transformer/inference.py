"""Encodes tokens quickly: no padding, no repeats, and the machine's best matrix products."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from sentishift.checkpoint import Checkpoint
from sentishift.encoders.sequences import distinct, packed_batches
from sentishift.encoders.transformer.bert import Bert, is_bert
from sentishift.encoders.transformer.products import Int8Product, float_product
from sentishift.hardware import (
    best_device,
    best_dtype,
    limit_kernel_caches,
    one_core_each,
    runs_int8,
)
from sentishift.progress import progress

if TYPE_CHECKING:
    from sentishift.data.records import Tokens

States: TypeAlias = Callable[["Tokens"], list[Tensor]]
"""From texts to the states of each run of equally long ones."""

CPU_BATCH_TOKENS, ACCELERATOR_BATCH_TOKENS = 512, 16_384
# Model-written. They set the int8 scales, so a change to them changes every stored model's answers.
TYPICAL_TEXTS = [
    "Arrived late, and the box was dented, but it works well and my family loves it!",
    "I would not buy this again: dull, slow, and far too expensive for 2 hours of use.",
    "Das Buch war gut. Très déçu. とても良い。",
    "Okay.",
]


class FastEncoder:
    def __init__(self, network: Checkpoint, pooling: str, precision: str, typical: Tokens) -> None:
        limit_kernel_caches()
        self._pooling, self._device = pooling, best_device()
        dtype = number_format(network, precision)
        with torch.no_grad():
            if dtype == torch.int8:
                self._states: States = in_int8(network, typical)
            elif is_bert(network.settings):
                self._states = Bert(network, float_product, self._device, dtype)
            else:
                # Here, so that BERT and its kin do not wait for `transformers` to load.
                from sentishift.encoders.transformer.network import any_architecture

                self._states = any_architecture(network, self._device, dtype)
            self._width = self._states(typical[-1:])[0].shape[-1]

    @torch.inference_mode()
    def __call__(self, tokens: Tokens) -> NDArray[np.float32]:
        unique, places = distinct(tokens)
        budget = CPU_BATCH_TOKENS if self._device.type == "cpu" else ACCELERATOR_BATCH_TOKENS
        latents = torch.zeros(len(unique), self._width, device=self._device)
        batches = packed_batches(unique, budget)

        @torch.inference_mode()
        def encode(rows: NDArray[np.int64]) -> None:
            runs = self._states([unique[row] for row in rows])
            latents[rows] = torch.cat([pooled(run, None, self._pooling) for run in runs])

        with one_core_each(self._device, len(batches)) as mapped:
            for _ in progress(mapped(encode, batches), "Encoding", len(batches)):
                pass
        return functional.normalize(latents).cpu().numpy()[places]


def number_format(network: Checkpoint, precision: str) -> torch.dtype:
    device = best_device()
    if is_bert(network.settings) and runs_int8(device, precision):
        return torch.int8
    return best_dtype(device, precision)


def in_int8(network: Checkpoint, typical: Tokens, depth: int | None = None) -> Bert:
    bert = Bert(network, Int8Product, torch.device("cpu"), torch.float32, depth)
    bert(typical)
    return bert


def pooled(states: Tensor, mask: Tensor | None, pooling: str) -> Tensor:
    states = states.float()
    if pooling == "cls":
        return states[:, 0]
    if mask is None:
        return states.mean(dim=1)
    return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
