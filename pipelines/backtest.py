"""Each labelled source in turn as the target, through `mda_pipeline`'s own steps."""

from zenml import pipeline
from zenml.enums import ExecutionMode

from pipelines.adapting import Shard, wire_adapting
from pipelines.caching import CodeKeys, uncached
from pipelines.encoding import wire_encoding
from sentishift.config.fitting import SourcedConfig
from sentishift.methods import BASELINE
from steps.compare import compare
from steps.ingest import hold_out
from steps.locate_encoder import locate_encoder


@pipeline(execution_mode=ExecutionMode.FAIL_FAST)
def backtest_pipeline(config: SourcedConfig, domains: list[str]) -> None:
    keys = CodeKeys()
    plain = config.method.model_copy(update={"name": BASELINE, "student_loss": None})
    shards = [
        Shard(*uncached(hold_out)(config, domain, id=f"hold_out_{n}"))
        for n, domain in enumerate(domains)
    ]
    revisions = uncached(locate_encoder)(config.choices, [shard.facts for shard in shards])
    made = []
    for n, shard in enumerate(shards):
        encoded = wire_encoding(
            keys, config, config.seed, shard.sources, shard.targets, revisions, n
        )
        ours = wire_adapting(keys, shard, encoded, config.method, config.seed, n)
        baseline = wire_adapting(keys, shard, encoded, plain, config.seed, f"baseline_{n}")
        made.append([ours.classifiers, ours.metrics, baseline.metrics])
    uncached(compare)(*map(list, zip(*made, strict=True)))
