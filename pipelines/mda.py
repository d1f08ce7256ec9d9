"""ingest → featurise → pretrain → encode → train → evaluate → publish."""

from zenml.enums import ExecutionMode

from pipelines.caching import CodeKeys, uncached
from pipelines.configured import ConfiguredPipeline
from sentishift.config import RunConfig
from sentishift.encoders import ENCODERS, encoder_kind
from sentishift.methods import METHODS
from steps.check_registry import check_registry
from steps.encode import encode_sources, encode_targets
from steps.evaluate import evaluate
from steps.featurise import featurise
from steps.ingest import ingest
from steps.locate_encoder import locate_encoder
from steps.pretrain import pretrain
from steps.publish import publish
from steps.train import train


def wire(config: RunConfig) -> None:
    """Trains and registers a classifier for each target, from several labelled sources."""
    cached = CodeKeys().cached
    encoder, method = ENCODERS[encoder_kind(config.encoder.name)], METHODS[config.method.name]
    choice, tuning = config.encoder.choice, config.encoder.wanted_tuning

    shards = [uncached(ingest)(config, n, id=f"ingest_{n}") for n in range(config.shard_count)]
    # After every ingest, so that a bad file stops the run before any download or training.
    checked = uncached(check_registry)(after=[shard[0] for shard in shards])
    revision = uncached(locate_encoder)(choice, after=checked)

    made = []
    previous_latents = None
    for n, (sources, targets, target_labels, facts) in enumerate(shards):
        # Waiting for the shard before lets one with equal sources take its results from the cache.
        tokenizers, tokens = cached(featurise, encoder)(
            sources, revision, choice, id=f"featurise_{n}", after=previous_latents
        )
        encoders, encoder_curves = cached(pretrain, encoder)(
            tokenizers, tokens, sources, tuning, config.seed if tuning else 0, id=f"pretrain_{n}"
        )
        source_latents = previous_latents = cached(encode_sources, encoder)(
            encoders, tokens, id=f"encode_sources_{n}"
        )
        target_latents = cached(encode_targets, encoder)(
            encoders, targets, id=f"encode_targets_{n}"
        )
        classifiers, method_curves = cached(train, method)(
            sources, source_latents, targets, target_latents, config.method, config.seed,
            id=f"train_{n}",
        )  # fmt: skip
        _, metrics = cached(evaluate)(
            classifiers, targets, target_latents, target_labels, id=f"evaluate_{n}"
        )
        made.append([encoders, encoder_curves, classifiers, method_curves, facts, metrics])
    uncached(publish)(*map(list, zip(*made, strict=True)), config)


mda_pipeline = ConfiguredPipeline(
    name="mda_pipeline", entrypoint=wire, execution_mode=ExecutionMode.FAIL_FAST
)
