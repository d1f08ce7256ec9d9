from typing import Annotated, Any

from zenml import get_step_context, step
from zenml.types import HTMLString

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.config.runs import RunConfig
from sentishift.data.records import Sources
from sentishift.model import Model
from sentishift.promotion.evidence import Evidence
from sentishift.stages import publish as stage


@step
def publish(
    encoders: list[Checkpoints],
    encoder_curves: list[dict[str, Any]],
    classifiers: list[Checkpoints],
    method_curves: list[dict[str, Any]],
    evidence: list[Tables],
    references: list[Tables],
    facts: list[dict[str, Any]],
    metrics: list[dict[str, Any]],
    revisions: dict[str, str],
    report: HTMLString,
    config: RunConfig,
) -> Annotated[dict[str, Any], "summary"]:
    """Logs every shard's targets to MLflow, and registers and judges their models. Repeatable."""
    tags, summary = {"zenml.run_id": str(get_step_context().pipeline_run.id)}, {}
    # A pod's files do not outlive it.
    written = {} if config.cluster else {"report": str(stage.write_report(report, config))}
    for shard, trained in enumerate(classifiers):
        for name, classifier in trained.items():
            own, reference = facts[shard][name], references[shard].get(name)
            group = own.pop("group")
            outcome = stage.Outcome(
                name,
                Model.assemble(encoders[shard][group], classifier, config),
                own | {"encoder_revision": revisions[own["encoder_variant"]]},
                metrics[shard][name],
                {"encoder": encoder_curves[shard][group], "method": method_curves[shard][name]},
                Evidence.from_table(evidence[shard][name]),
                None if reference is None else Sources.from_table(reference),
            )
            summary[name] = stage.publish(outcome, config, report, tags) | written
    return summary
