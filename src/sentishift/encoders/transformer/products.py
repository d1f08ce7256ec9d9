"""A linear layer's product, in the quickest form that the precision and the device allow."""

from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from sentishift.hardware import has_onednn

Product: TypeAlias = Callable[[Tensor], Tensor]

USUAL_ROWS = 1024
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
        sums: Tensor = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, 0, self._weight, self._steps, self._zeros, None, 1.0, 0, torch.float32,
            "none", [], "",
        )  # fmt: skip
        torch.addcmul(self._bias, sums, trailer[:, :1], out=sums)
        return sums.addcmul_(trailer[:, 1:], self._totals)

    def _fit(self, weight: Tensor, bias: Tensor, typical: Tensor) -> None:
        centre = typical.mean(dim=0)
        reach = (typical - centre).abs().amax(dim=0)
        # A few rows leave most inputs short of their true reach.
        reach = reach.clamp(min=max(float(reach.median()), LEAST_REACH))
        self._smoothing = (weight.abs().amax(dim=0).clamp(min=LEAST_REACH) / reach).sqrt()
        self._shift = -centre * self._smoothing
        self._bias = bias + weight @ centre
        weight = weight / self._smoothing
        self._steps = weight.abs().amax(dim=1).clamp(min=LEAST_REACH) / LARGEST_WEIGHT
        codes = weight.div_(self._steps[:, None]).round_()
        self._totals = codes.sum(dim=1) * self._steps
        padded = functional.pad(codes.to(torch.int8), (0, TRAILER_BYTES))
        self._weight = torch.ops.onednn.qlinear_prepack(padded, [USUAL_ROWS, padded.shape[1]])
        self._zeros = torch.zeros(len(codes), dtype=torch.int64)
