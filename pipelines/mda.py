"""ingest → featurise → pretrain → encode → train → evaluate → publish."""

from zenml.enums import ExecutionMode

from pipelines.caching import CodeKeys, uncached
from pipelines.configured import ConfiguredPipeline
from pipelines.encoding import wire_encoding
from sentishift.config import RunConfig
from sentishift.methods import METHODS
from steps.check_registry import check_registry
from steps.evaluate import evaluate
from steps.ingest import ingest
from steps.locate_encoder import locate_encoder
from steps.publish import publish
from steps.train import train


def wire(config: RunConfig) -> None:
    """Trains and registers a classifier for each target, from several labelled sources."""
    keys, choice = CodeKeys(), config.encoder.choice
    shards = [uncached(ingest)(config, n, id=f"ingest_{n}") for n in range(config.shard_count)]
    # After every ingest, so that a bad file stops the run before any download or training.
    checked = uncached(check_registry)(after=[shard[0] for shard in shards])
    revision = uncached(locate_encoder)(choice, after=checked)

    made = []
    previous_latents = None
    for n, (sources, targets, target_labels, facts) in enumerate(shards):
        # Waiting for the shard before lets one with equal sources take its results from the cache.
        encoders, encoder_curves, source_latents, target_latents = wire_encoding(
            keys, config.encoder, config.seed, sources, targets, revision, n, previous_latents
        )
        previous_latents = source_latents
        classifiers, method_curves = keys.cached(train, METHODS[config.method.name])(
            sources, source_latents, targets, target_latents, config.method, config.seed,
            id=f"train_{n}",
        )  # fmt: skip
        _, metrics = keys.cached(evaluate)(
            classifiers, targets, target_latents, target_labels, id=f"evaluate_{n}"
        )
        made.append([encoders, encoder_curves, classifiers, method_curves, facts, metrics])
    uncached(publish)(*map(list, zip(*made, strict=True)), config)


mda_pipeline = ConfiguredPipeline(
    name="mda_pipeline", entrypoint=wire, execution_mode=ExecutionMode.FAIL_FAST
)
