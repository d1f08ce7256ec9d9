"""[word vectors → project →] featurise → pretrain → encode, for either pipeline."""

from typing import Any, NamedTuple

from pipelines.caching import CodeKeys
from sentishift.config import EncoderConfig
from sentishift.encoders import ENCODERS, encoder_kind
from steps.encode import encode_sources, encode_targets
from steps.featurise import featurise
from steps.pretrain import pretrain
from steps.project import project
from steps.word_vectors import word_vectors


class Encoded(NamedTuple):
    encoders: Any
    curves: Any
    source_latents: Any
    target_latents: Any


def wire_encoding(
    keys: CodeKeys,
    encoder: EncoderConfig,
    seed: int,
    sources: Any,
    targets: Any,
    revision: Any,
    shard: int = 0,
    after: Any = None,
) -> Encoded:
    cached, plugin = keys.cached, ENCODERS[encoder_kind(encoder.name)]
    tuning, vectors = encoder.wanted_tuning, None
    if encoder.reads_words:
        monolingual = cached(word_vectors)(
            sources, revision, encoder.vectors, seed, id=f"word_vectors_{shard}"
        )
        vectors = cached(project)(
            monolingual, revision, encoder.vectors.pivot, encoder.projection, seed,
            id=f"project_{shard}",
        )  # fmt: skip
    elif not tuning:
        seed = 0  # Nothing is random, so another seed reuses the latents.
    tokenizers, tokens = cached(featurise, plugin)(
        sources, revision, encoder.choice, vectors, id=f"featurise_{shard}", after=after
    )
    encoders, curves = cached(pretrain, plugin)(
        tokenizers, tokens, sources, tuning, seed, id=f"pretrain_{shard}"
    )
    return Encoded(
        encoders,
        curves,
        cached(encode_sources, plugin)(encoders, tokens, id=f"encode_sources_{shard}"),
        cached(encode_targets, plugin)(encoders, targets, id=f"encode_targets_{shard}"),
    )
