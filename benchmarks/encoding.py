"""Encoding and batch `predict` beside sentence-transformers, on the same model and texts."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from timing import PREFIX, default_model, rows_of, show, texts_of, timed

from sentishift.committee import Committee
from sentishift.encoders.hub import model_folder
from sentishift.hardware import best_device, best_dtype

INPUTS = [("other sentences", 32), ("sentences", 500), ("long reviews", 8), ("long reviews", 80)]
BACK_ENDS = ("ONNX int8", "OpenVINO", "OpenVINO int8")
BATCH_SIZES, ROUNDS, TRIED_CHARACTERS = (1, 8, 32), 2, 5000
OFFLINE = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}

Peer = Callable[[list[str], int], tuple[Any, float]]
"""From texts and a batch size to latents and seconds."""


def centred_cosine(ours: NDArray[Any], exact: NDArray[Any]) -> float:
    """Raw E5 vectors all point one way, so their plain cosine would hide any error."""
    ours, exact = ours - exact.mean(axis=0), exact - exact.mean(axis=0)
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(exact, axis=1)
    return float(np.mean((ours * exact).sum(axis=1) / lengths))


def in_process(settings: dict[str, Any], dtype: torch.dtype) -> Peer:
    model = SentenceTransformer(settings["name"], model_kwargs={"dtype": dtype})
    model.max_seq_length = settings["max_tokens"]
    model.encode(["Warming up."] * 8)
    return lambda texts, size: timed(partial(model.encode, texts, batch_size=size))


@contextmanager
def other_back_ends(
    python: str, folder: Path, settings: dict[str, Any]
) -> Iterator[dict[str, Peer]]:
    (folder / "calibration").mkdir(parents=True, exist_ok=True)
    typical = pd.concat([rows_of("reviews5:camera/train", 32), rows_of("blitzer:books", 32)])
    (PREFIX + typical["text"]).to_csv(folder / "calibration" / "train.csv", index=False)
    arguments = [model_folder(settings["name"], None), folder, settings["max_tokens"]]
    with subprocess.Popen(
        [python, Path(__file__).with_name("back_ends.py"), *map(str, arguments)],
        env=os.environ | OFFLINE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
    ) as process:  # fmt: skip

        def ask(back_end: str, texts: list[str], size: int) -> tuple[Any, float]:
            assert process.stdout
            print(json.dumps([back_end, texts, size]), file=process.stdin, flush=True)
            seconds, latents = json.loads(process.stdout.readline())
            return latents, seconds

        yield {name: partial(ask, name) for name in BACK_ENDS}


def at_its_best(peer: Peer, texts: list[str]) -> Callable[[], tuple[Any, float]]:
    """The batch size is chosen on texts of middling length, as sorting would bring together."""
    count = max(TRIED_CHARACTERS * len(texts) // sum(map(len, texts)), 8)
    some = sorted(texts, key=len)[max(len(texts) - count, 0) // 2 :][:count]
    size = min(BATCH_SIZES, key=lambda size: min(peer(some, size)[1] for _ in range(2)))
    return partial(peer, texts, size)


def compare(name: str, texts: list[str], model: Any, usual: Peer, peers: dict[str, Peer]) -> None:
    """All take turns, and each one's best round counts."""
    prefixed = [PREFIX + text for text in texts]
    runs: dict[str, Callable[[], tuple[Any, float]]] = {
        "ours": partial(timed, partial(model.predict, texts)),
        "defaults": partial(usual, prefixed, 32),
        **{name: at_its_best(peer, prefixed) for name, peer in peers.items()},
    }
    rounds = [{name: run() for name, run in runs.items()} for _ in range(ROUNDS)]
    seconds = {name: min(each[name][1] for each in rounds) for name in runs}
    latents = {name: np.array(found) for name, (found, _) in rounds[0].items()}
    latents["ours"] = model.encoder.encode_texts(texts)
    # We cut a long text's middle and the peer its end, so only uncut ones are compared.
    limit = model.encoder.checkpoint.settings["max_tokens"]
    uncut = [len(ids) < limit for ids in model.encoder.tokenise(texts)]
    committee = Committee.from_checkpoint(model.checkpoint.part("classifier"))
    answers = {each: committee.logits(latents[each], texts).argmax(axis=1)[uncut] for each in runs}
    for each in runs:
        cosine = centred_cosine(latents[each][uncut], latents["defaults"][uncut])
        changed = f"{np.sum(answers[each] != answers['defaults'])} of {sum(uncut)}"
        show(name, each, seconds[each], seconds[each] / seconds["ours"], cosine, changed)


@click.command(help=__doc__)
@click.option("--python", required=True, help="Of an environment with its other back ends.")
@click.option("--exports", type=Path, required=True, help="Their models are kept here.")
def main(python: str, exports: Path) -> None:
    model = default_model()
    settings = model.encoder.checkpoint.settings
    usual, peers = in_process(settings, torch.float32), {}
    if best_dtype(best_device(), "auto") == torch.bfloat16:
        peers["bf16"] = in_process(settings, torch.bfloat16)
    show("input", "who", "seconds", "over ours", "cosine", "answers changed")
    with other_back_ends(python, exports, settings) as others:
        for kind, count in INPUTS:
            compare(f"{count} {kind}", texts_of(kind, count), model, usual, peers | others)


if __name__ == "__main__":
    main()
