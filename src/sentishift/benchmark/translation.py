"""The projection benchmark: how often a projected word's nearest pivot word is its translation."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from sentishift.checkpoint import Checkpoint
from sentishift.config.encoders import Projection, Vectors
from sentishift.data.public import local_path
from sentishift.encoders.words import projection, vectors
from sentishift.encoders.words.monolingual import read_vectors
from sentishift.encoders.words.projection import Entries, read_dictionary

TRAINING_WORDS = 5000


def read_pair(pair: str) -> Checkpoint:
    """Both languages' vectors, with the training and the test dictionary."""
    languages = {
        name: read_vectors(local_path(f"vectors:{pair}/{name}"), Vectors().max_words)
        for name in pair.split("-")
    }
    both = vectors.to_checkpoint(languages)
    return Checkpoint(both.settings | _dictionaries(pair), both.tensors)


def _dictionaries(pair: str) -> dict[str, Entries]:
    if pair == "es-en":
        files = {"train": "muse:es-en.0-5000", "test": "muse:es-en.5000-6500"}
        return {part: read_dictionary(local_path(file)) for part, file in files.items()}
    # This one has no split, and runs the other way, by the English word's frequency.
    entries = [(word, english) for english, word in read_dictionary(local_path("muse:en-it"))]
    frequent = set(list(dict.fromkeys(english for _, english in entries))[:TRAINING_WORDS])
    train = [entry for entry in entries if entry[1] in frequent]
    trained = {word for word, _ in train}
    return {"train": train, "test": [entry for entry in entries if entry[0] not in trained]}


def translate(pair: Checkpoint, settings: Projection, seed: int) -> dict[str, NDArray[np.bool_]]:
    """For each test word that has a vector: whether it is right at 1, and whether it is unlike."""
    ours, pivot = map(projection.normalised, vectors.from_checkpoint(pair).values())
    projected = projection.project(ours, pivot, settings, pair.settings["train"], seed)
    translations = defaultdict(set)
    for row, column in projection.known_pairs(pair.settings["test"], ours, pivot).tolist():
        translations[row].add(pivot.words[column])
    pairs, _ = projection.induce_pairs(projected.matrix, pivot.matrix, 1, np.random.default_rng(0))
    nearest = pairs[:, 1]
    return {
        "right": np.array(
            [pivot.words[nearest[row]] in good for row, good in translations.items()]
        ),
        "unlike": np.array([ours.words[row] not in good for row, good in translations.items()]),
    }
