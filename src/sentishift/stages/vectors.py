from collections import defaultdict

from sentishift.checkpoint import Checkpoint
from sentishift.config.encoders import EncoderChoice, Vectors
from sentishift.data.public import local_path
from sentishift.data.records import Sources
from sentishift.encoders.words.monolingual import distil_vectors, read_vectors, train_vectors
from sentishift.encoders.words.vectors import WordVectors, to_checkpoint


def word_vectors(sources: Sources, settings: Vectors, seed: int) -> Checkpoint:
    """Each language's own vectors, not yet in one space."""
    texts = defaultdict(list)
    for text, domain in zip(sources.texts, sources.domains, strict=True):
        texts[settings.language_of(domain)].append(text)
    for domain, unlabelled in sources.unlabelled.items():
        texts[settings.language_of(domain)] += unlabelled
    languages = sorted(texts.keys() | settings.files.keys())
    return to_checkpoint({name: _obtain(name, texts[name], settings, seed) for name in languages})


def _obtain(language: str, texts: list[str], settings: Vectors, seed: int) -> WordVectors:
    if file := settings.files.get(language):
        return read_vectors(local_path(file), settings.max_words)
    if teacher := settings.teacher:
        from sentishift.encoders.transformer import TransformerEncoder

        encoder = TransformerEncoder.frozen(EncoderChoice(name=teacher))
        return distil_vectors(language, texts, settings, encoder)
    return train_vectors(language, texts, settings, seed)
