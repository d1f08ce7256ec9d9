"""Maps one language's word vectors onto another's by self-learning.

Artetxe et al. (2017) alternate between the best rotation for a dictionary and the dictionary that
the rotation induces. Their paper of 2018 adds the start from nothing, CSLS and the random dropping.
"""

from itertools import count
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from sentishift.config.encoders import Projection
from sentishift.data.locations import File
from sentishift.data.text import decode, numbered_lines
from sentishift.encoders.words.vectors import Matrix, WordVectors, unit_length
from sentishift.errors import SentishiftError
from sentishift.progress import progress

LEARNING_WORDS = 4000
NEIGHBOURS = 10
SHORTLIST = 3
FIRST_KEPT_SHARE = 0.1
PATIENCE = 5
LEAST_GAIN = 1e-4

Entries = list[tuple[str, str]]
Pairs = NDArray[np.int64]
"""Rows of the language's and the pivot's vectors, as two columns."""


def normalised(vectors: WordVectors) -> WordVectors:
    unit = unit_length(vectors.matrix)
    return WordVectors(vectors.words, unit_length(unit - unit.mean(axis=0)))


def read_dictionary(path: Path) -> Entries:
    entries = []
    for number, line in numbered_lines(decode(File(str(path)).content(), path)):
        words = line.lower().strip().split("\t" if "\t" in line else None)
        if len(words) != 2:
            raise SentishiftError(
                f"{path}, line {number}: not a pair. Write a word and its translation on each line."
            )
        entries.append((words[0], words[1]))
    return entries


def project(
    ours: WordVectors, pivot: WordVectors, settings: Projection, dictionary: Entries, seed: int
) -> WordVectors:
    """Both are `normalised`. The dictionary counts only if the settings start from it."""
    if settings.start == "nothing":
        pairs = pairs_from_nothing(ours.matrix, pivot.matrix)
    else:
        words = ours.words if settings.start == "identical" else filter(str.isdigit, ours.words)
        entries = dictionary if settings.start == "dictionary" else [(word, word) for word in words]
        pairs = known_pairs(entries, ours, pivot)
    if not len(pairs):
        raise SentishiftError(
            f"encoder.projection.start is '{settings.start}', but that pairs no word of a language "
            "with one of the pivot. Choose another start, such as 'nothing'."
        )
    if settings.self_learning:
        pairs = self_learn(ours.matrix, pivot.matrix, pairs, seed)
    return WordVectors(ours.words, ours.matrix @ procrustes(ours.matrix, pivot.matrix, pairs))


def known_pairs(entries: Entries, ours: WordVectors, pivot: WordVectors) -> Pairs:
    rows = [
        (ours.index[word], pivot.index[translation])
        for word, translation in entries
        if word in ours.index and translation in pivot.index
    ]
    return np.array(rows, dtype=np.int64).reshape(-1, 2)


def procrustes(ours: Matrix, pivot: Matrix, pairs: Pairs) -> Matrix:
    """The orthogonal W that brings `ours @ W` closest to `pivot` on the pairs."""
    left, _, right = np.linalg.svd(ours[pairs[:, 0]].T @ pivot[pairs[:, 1]], full_matrices=False)
    return np.asarray(left @ right)


def pairs_from_nothing(ours: Matrix, pivot: Matrix) -> Pairs:
    """A word and its translation have much the same sorted similarities to the other words."""
    size = min(len(ours), len(pivot), LEARNING_WORDS)
    profiles = []
    for matrix in (ours, pivot):
        basis, spread, _ = np.linalg.svd(matrix[:size], full_matrices=False)
        unit = unit_length(np.sort((basis * spread) @ basis.T, axis=1))
        profiles.append(unit_length(unit - unit.mean(axis=0)))
    return induce_pairs(profiles[0], profiles[1], 1, np.random.default_rng(0))[0]


def self_learn(ours: Matrix, pivot: Matrix, pairs: Pairs, seed: int) -> Pairs:
    """Better pairs. Dropping most candidates at first lets it leave a poor start behind."""
    random = np.random.default_rng(seed)
    kept, best, last_gain = FIRST_KEPT_SHARE, -1.0, 0
    for turn in progress(count(), "Projecting word vectors"):
        rotated = ours[:LEARNING_WORDS] @ procrustes(ours, pivot, pairs)
        pairs, closeness = induce_pairs(rotated, pivot[:LEARNING_WORDS], kept, random)
        if closeness > best + LEAST_GAIN:
            best, last_gain = closeness, turn
        elif turn - last_gain >= PATIENCE:
            if kept == 1:
                break
            kept, last_gain = min(1, 2 * kept), turn
    return pairs


def induce_pairs(
    ours: Matrix, pivot: Matrix, kept: float, random: np.random.Generator
) -> tuple[Pairs, float]:
    """A partner for each of our words, then for each of the pivot's; and how close the nearest are.

    CSLS (Conneau et al. 2018) discounts words that are near everything. The best of the candidates
    that survive a random dropping has a geometric rank, so only a shortlist needs ranking.
    """
    size = min(NEIGHBOURS + round(SHORTLIST / kept), len(ours), len(pivot))
    similarity = torch.from_numpy(ours @ pivot.T)
    forward, backward = similarity.topk(size), similarity.T.contiguous().topk(size)
    partners = []
    for near, reverse in ((forward, backward), (backward, forward)):
        crowding = reverse.values[:, :NEIGHBOURS].mean(dim=1)
        order = (2 * near.values - crowding[near.indices]).argsort(descending=True, stable=True)
        ranks = torch.from_numpy(random.geometric(kept, (len(order), 1)).clip(max=size) - 1)
        chosen = near.indices.gather(1, order.gather(1, ranks))[:, 0].numpy()
        partners.append(np.column_stack([np.arange(len(chosen)), chosen]))
    closeness = float(forward.values[:, 0].mean() + backward.values[:, 0].mean()) / 2
    return np.vstack([partners[0], partners[1][:, ::-1]]), closeness
