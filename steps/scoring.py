from typing import Annotated, Any

from zenml import step

from sentishift.config.runs import ScoringConfig
from sentishift.scoring import stages


@step
def plan_scoring(config: ScoringConfig) -> Annotated[dict[str, Any], "plan"]:
    """Fixes the model's version, so that a promotion meanwhile cannot mix two."""
    return stages.plan(config)


@step
def score(
    config: ScoringConfig, plan: dict[str, Any], shard: int
) -> Annotated[int, "parts_scored"]:
    """Scores those of this shard's parts that are not done yet."""
    return stages.score(config, plan, shard)


@step
def report_drift(
    config: ScoringConfig, plan: dict[str, Any], counts: list[int]
) -> Annotated[dict[str, Any], "drift"]:
    return stages.report(config, plan, sum(counts))
