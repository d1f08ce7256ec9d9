"""Where one language's word vectors come from: a file, the reviews, or a pretrained encoder."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from sentishift.data.unpacking import READ_ERRORS, plain_name
from sentishift.encoders.words.splitting import words_of
from sentishift.encoders.words.vectors import WordVectors
from sentishift.errors import SentishiftError, one_line
from sentishift.progress import progress

if TYPE_CHECKING:
    from sentishift.config.encoders import Vectors
    from sentishift.encoders.base import Encoder

# A word that stands in one review only could give that review away.
MIN_REVIEWS = 2


def read_vectors(path: Path, max_words: int) -> WordVectors:
    try:
        found = KeyedVectors.load_word2vec_format(
            str(path.absolute()),
            binary=plain_name(path).suffix == ".bin",
            limit=max_words,
            encoding="utf-8-sig",
            unicode_errors="replace",
        )
        if not found.vectors.size or not np.isfinite(found.vectors).all():
            raise ValueError("they are missing, or not all finite")
    except (*READ_ERRORS, MemoryError, OverflowError) as error:
        raise SentishiftError(
            f"{path}: cannot be read as word vectors ({one_line(error)}). Give fastText's .vec, "
            "or word2vec's text or .bin form, whose first line holds the count and the width."
        ) from error
    # Texts are lower-cased, and the most frequent spelling of a word stands for the others.
    rows: dict[str, int] = {}
    for word, row in found.key_to_index.items():
        rows.setdefault(word.lower(), row)
    return WordVectors(list(rows), found.vectors[list(rows.values())])


def train_vectors(language: str, texts: list[str], settings: Vectors, seed: int) -> WordVectors:
    reviews = [words_of(text) for text in texts]
    words = _vocabulary(language, reviews, settings.max_words)
    # Several workers would give other vectors in each run.
    model = Word2Vec(
        vector_size=settings.width, min_count=1, sample=1e-4, sg=1, seed=seed, workers=1
    )
    model.build_vocab_from_freq(words)
    rates = np.linspace(model.alpha, model.min_alpha, settings.epochs + 1)
    for epoch in progress(range(settings.epochs), f"Training word vectors ({language})"):
        start, end = rates[epoch : epoch + 2]
        model.train(
            reviews, total_examples=len(reviews), epochs=1, start_alpha=start, end_alpha=end
        )
    return WordVectors(list(words), model.wv[list(words)])


def distil_vectors(
    language: str, texts: list[str], settings: Vectors, encoder: Encoder
) -> WordVectors:
    """Each word encoded on its own, in the principal components of all of them."""
    words = list(_vocabulary(language, [words_of(text) for text in texts], settings.max_words))
    latents = np.asarray(encoder.encode_texts(words))
    latents = latents - latents.mean(axis=0)
    components = np.linalg.eigh(latents.T @ latents).eigenvectors[:, ::-1]
    return WordVectors(words, latents @ components[:, : settings.width])


def _vocabulary(language: str, reviews: list[list[str]], limit: int) -> dict[str, int]:
    spread = Counter(word for review in reviews for word in set(review))
    counts = Counter(word for review in reviews for word in review if spread[word] >= MIN_REVIEWS)
    if not counts:
        raise SentishiftError(
            f"No word stands in {MIN_REVIEWS} reviews of the language '{language}'. Add reviews, "
            "or name a file of word vectors under encoder.vectors.files."
        )
    return dict(counts.most_common(limit))
