"""Training steps beside skada's DANN and plain eager loops, on the same networks and rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import plain_loops
import torch
from skada.deep import DANN
from skada.deep.modules import GradientReversalLayer
from timing import show, texts_of, timed
from torch import Tensor, nn

from sentishift.config.encoders import Autoencoder
from sentishift.config.methods import MethodConfig
from sentishift.encoders.words import autoencoder
from sentishift.methods.contract import Labelled, Problem, Unlabelled
from sentishift.methods.loop import start

BATCH, STEPS, REPEATS = 128, 400, 3
SHAPES = [(1280, 384), (25_600, 768)]
# So that both sides do the same work: no warm-up, and no first model to start the shares from.
LIKE_THE_PLAIN = {
    "cyclegan": {"warm_up": 0, "average_from": 0},
    "wdirl": {"shares": {"a": 1, "b": 1}},
}


class Judge(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(50, 50), nn.ReLU(), nn.Linear(50, 1), nn.Sigmoid())

    def forward(self, features: Tensor) -> Any:
        return self.layers(GradientReversalLayer.apply(features, 1))[:, 0]


class Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.features, self.output = plain_loops.head_of(width)

    def forward(self, rows: Tensor, sample_weight: None = None) -> Any:
        return self.output(self.features(rows))


def skada_dann(problem: Problem, **options: Any) -> None:
    count = len(problem.source.labels)
    network = DANN(
        Network(problem.width), "features", domain_classifier=Judge(), batch_size=BATCH,
        max_epochs=problem.config.steps * BATCH // count, train_split=None, verbose=0,
        optimizer=torch.optim.AdamW, **options,
    )  # fmt: skip
    network.fit(
        np.vstack([problem.source.latents, problem.target.latents]),
        np.append(problem.source.labels, np.full(count, -1)),
        sample_domain=np.repeat([1, -1], count),
    )


PEERS: list[tuple[str, str, Callable[[Problem], None]]] = [
    ("dann", "skada", skada_dann),
    ("dann", "skada, fused Adam", partial(skada_dann, optimizer__fused=True)),
    ("wdirl-cmd", "plain loop", plain_loops.wdirl),
    ("c-cyclegan", "plain loop", plain_loops.c_cyclegan),
]


def fit(problem: Problem) -> None:
    start(problem).fit()


def compare_methods(rows: int, width: int) -> None:
    random = np.random.default_rng(0)
    ours, theirs = random.standard_normal((2, rows, width), np.float32)
    source = Labelled(ours, (ours[:, 0] > 0).astype(np.int64), ["a", "b"], np.zeros(rows, np.int64))
    problem = Problem(source, Unlabelled(theirs), MethodConfig(), 0)
    for method, name, peer in PEERS:
        config = MethodConfig.model_validate({"name": method, "steps": STEPS} | LIKE_THE_PLAIN)
        own = replace(problem, config=config)
        runs = [[timed(partial(each, own))[1] for each in (fit, peer)] for _ in range(REPEATS)]
        we, they = np.min(runs, axis=0) / STEPS * 1000
        show(method, f"{rows} x {width}", name, "ms a step", they, "ours", we, "ratio", they / we)


def compare_autoencoders(kind: str, steps: int = 15) -> None:
    schedule = Autoencoder(steps=steps).model_dump()
    numbers: dict[str, int] = {}
    tokens = [
        np.array([numbers.setdefault(word, len(numbers)) for word in words], np.int32)
        for text in texts_of(kind, 5000)
        if (words := text.split()[: schedule["max_tokens"]])
    ]
    # By frequency, as the adaptive softmax expects.
    ranks = np.argsort(np.argsort(-np.bincount(np.concatenate(tokens)))).astype(np.int32)
    tokens = [ranks[ids] for ids in tokens]
    table = np.random.default_rng(0).standard_normal((len(numbers), 256), np.float32)
    table /= 16
    reader, sizes = autoencoder.Reader(table, True), []
    hook = reader.register_forward_pre_hook(lambda _, inputs: sizes.append(inputs[0].numel()))
    _, we = timed(partial(autoencoder.pretrain, reader, tokens, schedule))
    hook.remove()
    size = round(np.mean(sizes) / np.mean([len(ids) for ids in tokens]))
    read, they = timed(partial(plain_loops.autoencoder, reader, tokens, steps, size))
    rates = read / they, sum(sizes) / we
    show(
        "bilstm", kind, "tokens a second", rates[0], "ours", rates[1], "ratio", rates[1] / rates[0]
    )


if __name__ == "__main__":
    for shape in SHAPES:
        compare_methods(*shape)
    for each in ("sentences", "long reviews"):
        compare_autoencoders(each)
