"""Encoding and batch `predict` beside sentence-transformers, on the same model and texts."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from timing import PREFIX, default_model, show, texts_of, timed

from sentishift.encoders.hub import model_folder

INPUTS = [("other sentences", 32), ("sentences", 500), ("long reviews", 8), ("long reviews", 80)]


def centred_cosine(ours: NDArray[Any], exact: NDArray[Any]) -> float:
    """Raw E5 vectors all point one way, so their plain cosine would hide any error."""
    ours, exact = ours - exact.mean(axis=0), exact - exact.mean(axis=0)
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(exact, axis=1)
    return float(np.mean((ours * exact).sum(axis=1) / lengths))


def with_onnx(python: str, settings: dict[str, Any], inputs: list[list[str]]) -> Any:
    kind = "avx512_vnni" if torch.cpu.get_capabilities().get("avx512_vnni") else "avx2"
    with TemporaryDirectory() as folder:
        Path(folder, "inputs.json").write_text(json.dumps(inputs))
        arguments = [model_folder(settings["name"], None), folder, settings["max_tokens"], kind]
        subprocess.run(
            [python, Path(__file__).with_name("onnx_peer.py"), *map(str, arguments)],
            env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"},
            check=True,
        )
        return json.loads(Path(folder, "results.json").read_text())


@click.command(help=__doc__)
@click.option("--onnx-python", required=True, help="Of an environment with its ONNX back end.")
@click.option("--times", default=1, help="So many times the usual number of texts.")
def main(onnx_python: str, times: int) -> None:
    model = default_model()
    settings = model.encoder.checkpoint.settings
    inputs = [texts_of(kind, count * times) for kind, count in INPUTS]
    prefixed = [[PREFIX + text for text in texts] for texts in inputs]
    by_onnx = with_onnx(onnx_python, settings, prefixed)
    peer = SentenceTransformer(settings["name"])
    peer.max_seq_length = settings["max_tokens"]
    peer.encode(prefixed[0])
    model.predict(inputs[0])
    show(
        "input",
        "peer s",
        "ONNX s",
        "encode s",
        "predict s",
        "x peer",
        "x ONNX",
        "our cosine",
        "ONNX's",
    )
    for (kind, _), texts, theirs, (onnx, rough) in zip(
        INPUTS, inputs, prefixed, by_onnx, strict=True
    ):
        exact, usual = timed(partial(peer.encode, theirs))
        ours, encoding = timed(partial(model.encoder.encode_texts, texts))
        _, predicting = timed(partial(model.predict, texts))
        # We cut a long text's middle and the peer its end, so only uncut ones are compared.
        uncut = [len(ids) < settings["max_tokens"] for ids in model.encoder.tokenise(texts)]
        cosines = (
            centred_cosine(np.array(each)[uncut], np.array(exact)[uncut]) for each in (ours, rough)
        )
        ratios = usual / predicting, onnx / predicting
        show(f"{len(texts)} {kind}", usual, onnx, encoding, predicting, *ratios, *cosines)


if __name__ == "__main__":
    main()
