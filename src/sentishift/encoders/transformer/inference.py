"""Encodes tokens quickly: no padding, no repeats, and the CPU's best matrix kernels."""

from __future__ import annotations

import platform
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from sentishift.encoders.sequences import encode_in_batches
from sentishift.encoders.transformer.network import embed
from sentishift.hardware import best_device, best_dtype

if TYPE_CHECKING:
    from sentishift.data.records import Tokens

CPU_BATCH_TOKENS = 2048
ACCELERATOR_BATCH_TOKENS = 16_384
FP32_ATTENTION = "sentishift_fp32"


class FastEncoder:
    def __init__(self, model: PreTrainedModel, pooling: str, precision: str) -> None:
        self._pooling = pooling
        self._device = best_device()
        self._model = model.eval().requires_grad_(False)
        nn.Module.to(model, self._device, best_dtype(self._device, precision))
        on_cpu = self._device.type == "cpu"
        self._batch_tokens = CPU_BATCH_TOKENS if on_cpu else ACCELERATOR_BATCH_TOKENS
        if on_cpu and platform.machine() in ("x86_64", "AMD64"):
            _use_x86_kernels(model)

    @torch.inference_mode()
    def __call__(self, tokens: Tokens) -> NDArray[np.float32]:
        width = self._model.config.hidden_size
        return encode_in_batches(tokens, self._encode_batch, width, self._batch_tokens)

    def _encode_batch(self, ids: NDArray[np.int32]) -> NDArray[np.float32]:
        on_device = torch.from_numpy(ids).long().to(self._device)
        pooled = embed(self._model, on_device, None, self._pooling)
        return nn.functional.normalize(pooled).cpu().numpy()


class PackedLinear(nn.Module):
    """A linear layer whose weight is laid out for oneDNN once, not on every call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight, CPU_BATCH_TOKENS)
        self._bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        product = torch.ops.mkldnn._linear_pointwise
        outputs: Tensor = product(inputs, self._weight, self._bias, "none", [], "")
        return outputs


def _fp32_attention(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, *args: Any, **kwargs: Any
) -> tuple[Tensor, None]:
    """On a CPU, attention over short sequences is faster in fp32 than in bf16."""
    wide = (query.float(), key.float(), value.float())
    return sdpa_attention_forward(module, *wide, *args, **kwargs)[0].to(query.dtype), None


def _use_x86_kernels(model: PreTrainedModel) -> None:
    if model.is_backend_compatible() and model.config._attn_implementation == "sdpa":
        AttentionInterface.register(FP32_ATTENTION, _fp32_attention)
        AttentionMaskInterface.register(FP32_ATTENTION, sdpa_mask)
        model.set_attn_implementation(FP32_ATTENTION)
    # Only torch builds for x86 Linux and Windows have oneDNN.
    if torch.backends.mkldnn.is_available() and (
        model.dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()
    ):
        for name, module in list(model.named_modules()):
            if type(module) is nn.Linear:
                model.set_submodule(name, PackedLinear(module))
