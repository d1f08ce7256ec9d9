"""A linear layer's product, in the quickest form that the precision and the device allow."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from sentishift.hardware import has_onednn

Product: TypeAlias = Callable[[Tensor], Tensor]

USUAL_ROWS, FEW_ROWS = 1024, 200
# Seven bits: AVX2 adds two products in 16 bits, which eight would overflow.
LARGEST_WEIGHT = 63
# After each row's bytes, the quantiser writes its step and its minimum as two floats.
TRAILER_BYTES = 8
LEAST_REACH = 1e-6


def float_product(weight: Tensor, bias: Tensor) -> Product:
    if has_onednn(weight.device) and (
        weight.dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported()
    ):
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, USUAL_ROWS)
        return lambda rows: torch.ops.mkldnn._linear_pointwise(rows, packed, bias, "none", [], "")
    return lambda rows: functional.linear(rows, weight, bias)


class Int8Product:
    """Each row has a scale of its own, so that no text's result depends on its neighbours.

    The first rows that it is given must be typical ones. They show each input's centre and reach,
    and inputs that reach far pass some of that on to their weights (Xiao et al. 2023, SmoothQuant).
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._unfitted: tuple[Tensor, Tensor] | None = (weight, bias)

    def __call__(self, rows: Tensor) -> Tensor:
        if self._unfitted:
            weight, bias = self._unfitted
            self._fit(weight, bias, rows)
            self._unfitted = None
            return functional.linear(rows, weight, bias)
        smooth = torch.addcmul(self._shift, rows, self._smoothing)
        codes = torch.ops.quantized.embedding_bag_byte_prepack(smooth)
        trailer = codes[:, -TRAILER_BYTES:].reshape(-1).clone().view(torch.float32).view(-1, 2)
        sums = self._sums(codes)
        torch.addcmul(self._bias, sums, trailer[:, :1], out=sums)
        return sums.addcmul_(trailer[:, 1:], self._totals)

    def _sums(self, codes: Tensor) -> Tensor:
        """Both kernels are exact. oneDNN's is quicker, but has a fixed cost that few rows feel."""
        if len(codes) <= FEW_ROWS:
            product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
            sums: Tensor = product(codes.float(), 1.0, 0, self._for_few)
        else:
            sums = torch.ops.onednn.qlinear_pointwise(
                codes, 1.0, 0, self._for_many, self._steps, self._zeros, None, 1.0, 0,
                torch.float32, "none", [], "",
            )  # fmt: skip
        return sums

    def _fit(self, weight: Tensor, bias: Tensor, typical: Tensor) -> None:
        centre = typical.mean(dim=0)
        reach = (typical - centre).abs().amax(dim=0)
        # A few rows leave most inputs short of their true reach.
        reach = reach.clamp(min=max(float(reach.median()), LEAST_REACH))
        self._smoothing = (weight.abs().amax(dim=0).clamp(min=LEAST_REACH) / reach).sqrt()
        self._shift = -centre * self._smoothing
        self._bias = bias + weight @ centre
        weight = weight / self._smoothing
        steps = weight.abs().amax(dim=1).clamp(min=LEAST_REACH) / LARGEST_WEIGHT
        codes = weight.div_(steps[:, None]).round_()
        self._totals, self._steps = codes.sum(dim=1) * steps, steps
        self._zeros = torch.zeros(len(codes), dtype=torch.int64)
        self._codes = functional.pad(codes.to(torch.int8), (0, TRAILER_BYTES))

    @cached_property
    def _for_many(self) -> Any:
        return torch.ops.onednn.qlinear_prepack(self._codes, [USUAL_ROWS, self._codes.shape[1]])

    @cached_property
    def _for_few(self) -> Any:
        warnings.filterwarnings("ignore", ".*quantized tensor creation functions")
        scales = self._steps.double(), self._zeros, 0
        quantised = torch._make_per_channel_quantized_tensor(self._codes, *scales)
        return torch.ops.quantized.linear_prepack(quantised, None)
