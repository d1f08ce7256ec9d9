"""plan → score, in shards → report the drift."""

from zenml.enums import ExecutionMode

from pipelines.caching import uncached
from pipelines.configured import ScoringPipeline
from pipelines.placement import Placement
from sentishift.config.runs import ScoringConfig
from steps.scoring import plan_scoring, report_drift, score


def wire(config: ScoringConfig) -> None:
    """Scores a large file with a model, and compares the file with the model's target."""
    # Uncached, since the output folder itself says which parts are done.
    plan = uncached(plan_scoring)(config)
    heavy = Placement.of(config.cluster).accelerated(uncached(score))
    counts = [heavy(config, plan, n, id=f"score_{n}") for n in range(config.shards)]
    uncached(report_drift)(config, plan, counts)


scoring_pipeline = ScoringPipeline(
    name="scoring_pipeline", entrypoint=wire, execution_mode=ExecutionMode.FAIL_FAST
)
