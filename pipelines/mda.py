"""ingest → featurise → pretrain → encode → train → evaluate → report → publish."""

from zenml.enums import ExecutionMode

from pipelines.adapting import Shard, Trained, wire_adapting
from pipelines.caching import CodeKeys, uncached
from pipelines.configured import TrainingPipeline
from pipelines.encoding import Encoded, wire_encoding
from pipelines.placement import Placement
from sentishift.config.runs import RunConfig
from steps.borrow_encoders import borrow_encoders
from steps.check_registry import check_registry
from steps.ingest import ingest
from steps.locate_encoder import locate_encoder
from steps.publish import publish
from steps.report import report


def wire(config: RunConfig) -> None:
    """Trains and registers a classifier for each target, from several labelled sources."""
    keys = CodeKeys(Placement.of(config.cluster))
    shards = [
        Shard(*uncached(ingest)(config, n, id=f"ingest_{n}")) for n in range(config.shard_count)
    ]
    facts = [shard.facts for shard in shards]
    # After every ingest, so that a bad file stops the run before any download or training.
    checked = uncached(check_registry)(after=facts)
    revisions = uncached(locate_encoder)(config.choices, facts, after=checked)

    encoded: list[Encoded] = []
    trained: list[Trained] = []
    for n, shard in enumerate(shards):
        # Waiting for the first shard lets one with equal sources take its results from the cache.
        after = encoded[0].source_latents if encoded else None
        handed, borrowed = shard.handed if config.target_labels else None, None
        if any(each.reuse for each in config.encoders.values()):
            borrowed = keys.cached(borrow_encoders)(shard.sources, id=f"borrow_encoders_{n}")
        inputs = shard.sources, shard.targets, revisions
        encoded.append(
            wire_encoding(keys, config, config.seed, *inputs, n, after, handed, borrowed)
        )
        trained.append(wire_adapting(keys, shard, encoded[n], config.method, config.seed, n))
    tokenizers, encoders, encoder_curves, *_ = map(list, zip(*encoded, strict=True))
    classifiers, curves, maps, evidence, metrics = map(list, zip(*trained, strict=True))
    # Uncached, since the cache's keys do not see the page's template.
    page = uncached(report)(
        tokenizers, encoder_curves, classifiers, curves, maps, facts, metrics, config.name
    )
    uncached(publish)(
        encoders, encoder_curves, classifiers, curves, evidence,
        [shard.reference for shard in shards], facts, metrics, revisions, page, config,
    )  # fmt: skip


mda_pipeline = TrainingPipeline(
    name="mda_pipeline", entrypoint=wire, execution_mode=ExecutionMode.FAIL_FAST
)
