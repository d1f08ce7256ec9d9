"""[word vectors → project →] featurise → pretrain → encode, for every pipeline."""

from typing import Any, NamedTuple

from pipelines.caching import CodeKeys
from sentishift.config.fitting import Encoding
from sentishift.config.methods import MethodConfig
from sentishift.encoders import ENCODERS, encoder_kind
from steps.encode import encode_handed, encode_sources, encode_targets
from steps.featurise import featurise
from steps.pretrain import pretrain
from steps.project import project
from steps.word_vectors import word_vectors


class Encoded(NamedTuple):
    tokenizers: Any
    encoders: Any
    curves: Any
    source_latents: Any
    target_latents: Any
    handed_latents: Any

    def for_training(self, method: MethodConfig) -> Any:
        """Only a student needs the weights, which are slow to load."""
        return self.encoders if method.student_loss else self.tokenizers


def wire_encoding(
    keys: CodeKeys,
    encoding: Encoding,
    seed: int,
    sources: Any,
    targets: Any,
    revisions: Any,
    shard: int = 0,
    after: Any = None,
    handed: Any = None,
    borrowed: Any = None,
) -> Encoded:
    encoder, vectors, handed_latents = encoding.encoder, None, None
    cached, plugin = keys.cached, ENCODERS[encoder_kind(encoder.name)]
    if encoder.reads_words:
        monolingual = cached(word_vectors)(
            sources, revisions, encoder.vectors, seed, id=f"word_vectors_{shard}"
        )
        vectors = cached(project)(
            monolingual, revisions, encoder.vectors.pivot, encoder.projection, seed,
            id=f"project_{shard}",
        )  # fmt: skip
    elif not encoding.tunings:
        seed = 0  # Nothing is random, so another seed reuses the latents.
    tokenizers, tokens = cached(featurise, plugin)(
        sources,
        revisions,
        encoding.choices,
        vectors,
        borrowed,
        id=f"featurise_{shard}",
        after=after,
    )
    encoders, curves = keys.accelerated(pretrain, plugin)(
        tokenizers, tokens, sources, encoding.tunings, seed, borrowed, id=f"pretrain_{shard}"
    )
    if handed:
        handed_latents = keys.accelerated(encode_handed, plugin)(
            encoders, targets, handed, id=f"encode_handed_{shard}"
        )
    return Encoded(
        tokenizers,
        encoders,
        curves,
        keys.accelerated(encode_sources, plugin)(encoders, tokens, id=f"encode_sources_{shard}"),
        keys.accelerated(encode_targets, plugin)(encoders, targets, id=f"encode_targets_{shard}"),
        handed_latents,
    )
