from typing import Annotated, Any

from zenml import step
from zenml.types import HTMLString

from materializers.checkpoints import Checkpoints
from sentishift.report.page import Findings, page


@step
def report(
    tokenizers: list[Checkpoints],
    encoder_curves: list[dict[str, Any]],
    classifiers: list[Checkpoints],
    method_curves: list[dict[str, Any]],
    latent_maps: list[dict[str, Any]],
    facts: list[dict[str, Any]],
    metrics: list[dict[str, Any]],
    name: str,
) -> Annotated[HTMLString, "report"]:
    """One page for all targets, which ZenML's dashboard shows."""
    findings = []
    for shard, trained in enumerate(classifiers):
        for target, classifier in trained.items():
            group = facts[shard][target]["group"]
            findings.append(
                Findings(
                    target,
                    tokenizers[shard][group].settings,
                    classifier.settings["assessment"],
                    facts[shard][target],
                    metrics[shard][target],
                    {"encoder": encoder_curves[shard][group], "head": method_curves[shard][target]},
                    latent_maps[shard][target],
                )
            )
    return HTMLString(page(name, findings))
