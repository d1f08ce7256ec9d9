"""sentence-transformers' other back ends. They need older packages, so this runs on its own.

Arguments: the model, a folder for its exports, and the tokens kept. For each line of JSON that it
reads (a back end, texts and a batch size), it writes one with the seconds and the latents.
"""

import json
import os
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import sentence_transformers
import torch
from optimum.intel import OVQuantizationConfig
from sentence_transformers import SentenceTransformer

NAME, FOLDER, TOKENS = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])


def exported(backend: Any) -> SentenceTransformer:
    if not (FOLDER / backend).exists():
        model = SentenceTransformer(NAME, backend=backend, model_kwargs={"export": True})
        model.save_pretrained(str(FOLDER / backend))
    return SentenceTransformer(str(FOLDER / backend), backend=backend)


def onnx_int8() -> SentenceTransformer:
    folder, file = str(FOLDER / "onnx"), "onnx/model_int8.onnx"
    if not Path(folder, file).exists():
        kind: Any = "avx512_vnni" if torch.cpu.get_capabilities().get("avx512_vnni") else "avx2"
        sentence_transformers.export_dynamic_quantized_onnx_model(
            exported("onnx"), kind, folder, file_suffix="int8"
        )
    return SentenceTransformer(folder, backend="onnx", model_kwargs={"file_name": file})


def openvino_int8() -> SentenceTransformer:
    folder, file = str(FOLDER / "openvino"), "openvino/openvino_model_int8.xml"
    if not Path(folder, file).exists():
        sentence_transformers.export_static_quantized_openvino_model(
            exported("openvino"), OVQuantizationConfig(num_samples=64), folder,
            str(FOLDER / "calibration"), "default", "train", "text", file_suffix="int8",
        )  # fmt: skip
    return SentenceTransformer(folder, backend="openvino", model_kwargs={"file_name": file})


BACK_ENDS = {
    "ONNX int8": onnx_int8,
    "OpenVINO": lambda: exported("openvino"),
    "OpenVINO int8": openvino_int8,
}


@cache
def warm(back_end: str) -> SentenceTransformer:
    model = BACK_ENDS[back_end]()
    model.max_seq_length = TOKENS
    model.encode(["Warming up."] * 8)
    return model


def main() -> None:
    onnxruntime.disable_telemetry_events()
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The exporters print.
    for back_end, texts, batch_size in map(json.loads, sys.stdin):
        model, start = warm(back_end), time.perf_counter()
        latents = np.asarray(model.encode(texts, batch_size=batch_size))
        print(json.dumps([time.perf_counter() - start, latents.tolist()]), file=answers, flush=True)


if __name__ == "__main__":
    main()
