"""sentence-transformers on ONNX Runtime in int8. It needs older packages, so it runs on its own.

Arguments: the model, a scratch folder that holds inputs.json, the tokens kept, and the CPU's kind.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from sentence_transformers import SentenceTransformer, export_dynamic_quantized_onnx_model

BATCH_SIZES = (1, 8)


def main(name: str, folder: str, tokens: str, kind: Any) -> None:
    onnxruntime.disable_telemetry_events()
    exported = SentenceTransformer(name, backend="onnx", model_kwargs={"export": True})
    exported.save_pretrained(folder)
    export_dynamic_quantized_onnx_model(exported, kind, folder, file_suffix="int8")
    settings = {"file_name": "onnx/model_int8.onnx"}
    model = SentenceTransformer(folder, backend="onnx", model_kwargs=settings)
    model.max_seq_length = int(tokens)
    model.encode(["Warming up."] * 8)
    results = []
    for texts in json.loads(Path(folder, "inputs.json").read_text()):
        runs = []
        for size in BATCH_SIZES:
            start = time.perf_counter()
            latents = np.asarray(model.encode(texts, batch_size=size))
            runs.append((time.perf_counter() - start, latents.tolist()))
        results.append(min(runs))
    Path(folder, "results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
