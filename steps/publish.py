from typing import Annotated, Any

from zenml import get_step_context, step
from zenml.types import HTMLString

from materializers.checkpoints import Checkpoints
from sentishift.config import RunConfig
from sentishift.model import Model
from sentishift.stages import publish as stage


@step
def publish(
    encoders: list[Checkpoints],
    encoder_curves: list[dict[str, Any]],
    classifiers: list[Checkpoints],
    method_curves: list[dict[str, Any]],
    facts: list[dict[str, Any]],
    metrics: list[dict[str, Any]],
    report: HTMLString,
    config: RunConfig,
) -> Annotated[dict[str, Any], "summary"]:
    """Logs every shard's targets to MLflow and registers their models. Safe to repeat."""
    tags = {"zenml.run_id": str(get_step_context().pipeline_run.id)}
    summary, page = {}, stage.write_report(report, config)
    for shard, trained in enumerate(classifiers):
        for name, classifier in trained.items():
            group = facts[shard][name].pop("group")
            outcome = stage.Outcome(
                name,
                Model.assemble(encoders[shard][group], classifier, config),
                facts[shard][name],
                metrics[shard][name],
                {"encoder": encoder_curves[shard][group], "method": method_curves[shard][name]},
            )
            summary[name] = stage.publish(outcome, config, page, tags)
    return summary
