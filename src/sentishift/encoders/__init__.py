"""The encoders, imported by name so that one is loaded, and cached, without the others."""

from pkgutil import resolve_name

from sentishift.checkpoint import Checkpoint
from sentishift.encoders.base import Encoder

ENCODERS = {
    "tfidf": "sentishift.encoders.tfidf:TfidfEncoder",
    "features": "sentishift.encoders.features:FeaturesEncoder",
    "word-vectors": "sentishift.encoders.words.bag:WordVectorEncoder",
    "bilstm": "sentishift.encoders.words.bilstm:BiLstmEncoder",
    "transformer": "sentishift.encoders.transformer:TransformerEncoder",
}
SPARSE_ENCODERS = ("tfidf", "features")
WORD_ENCODERS = ("word-vectors", "bilstm")
"""These start from word vectors, and learn from the target's text as well as the sources'."""


def encoder_kind(name: str) -> str:
    """Any name that is not in the table is a Hugging Face model or a folder."""
    return name if name in ENCODERS else "transformer"


def encoder_class(kind: str) -> type[Encoder]:
    found: type[Encoder] = resolve_name(ENCODERS[kind])
    return found


def open_encoder(checkpoint: Checkpoint) -> Encoder:
    return encoder_class(checkpoint.settings["kind"])(checkpoint)
