"""TextCNN (Kim 2014) in place of the head's features, for the oracle and one row of MDAN."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sentishift.curves import Curves
from sentishift.encoders.sequences import shorten
from sentishift.encoders.words.splitting import words_of
from sentishift.hardware import limit_kernel_caches, seeded
from sentishift.methods.contract import Problem
from sentishift.methods.loop import start
from sentishift.methods.networks import FEATURES

WORDS = 20_000
MAX_TOKENS = 128
WIDTH = 64
WINDOWS = (3, 4, 5)
EMBEDDING_SPREAD = 0.1
ROWS_SCORED_AT_ONCE = 256


def word_numbers(texts: list[str]) -> NDArray[np.float32]:
    """Padded with zeros, and as floats, so that the shared loop batches them like latents."""
    reviews = [words_of(text) for text in texts]
    frequent = Counter(word for words in reviews for word in words).most_common(WORDS)
    number_of = {word: number for number, (word, _) in enumerate(frequent, start=1)}
    padded = np.zeros((len(texts), MAX_TOKENS), dtype=np.float32)
    for row, words in zip(padded, reviews, strict=True):
        known = np.array([number_of[word] for word in words if word in number_of])
        row[: len(known)] = shorten(known, MAX_TOKENS)
    return padded


class TextCnn(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(WORDS + 1, WIDTH, padding_idx=0)
        self.embedding.weight.data *= EMBEDDING_SPREAD
        self.convolutions = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, window, padding=window - 1, bias=False) for window in WINDOWS
        )
        self.top = nn.Linear(WIDTH * len(WINDOWS), FEATURES)

    def forward(self, numbers: Tensor) -> Tensor:
        longest = max(1, int(numbers.any(dim=0).sum()))
        words = self.embedding(numbers[:, :longest].long()).transpose(1, 2)
        found = [each(words).max(dim=2).values.relu() for each in self.convolutions]
        features: Tensor = self.top(torch.cat(found, dim=1)).sigmoid()
        return features


def fit_text_cnn(
    problem: Problem, scored: NDArray[np.float32]
) -> tuple[dict[str, NDArray[Any]], Curves]:
    limit_kernel_caches()
    config = problem.config.model_copy(update={"standardise": False})
    learner = start(Problem(problem.source, problem.target, config, problem.seed))
    with seeded(problem.seed):
        learner.head.features = nn.Sequential(TextCnn())
    learner.fit()
    with torch.inference_mode():
        parts = torch.from_numpy(scored).split(ROWS_SCORED_AT_ONCE)
        logits = torch.cat([learner.head(part.to(learner.device)) for part in parts])
    return {"model": logits.argmax(dim=1).cpu().numpy()}, learner.curves()
