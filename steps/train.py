from typing import Annotated, Any

from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.config import MethodConfig
from sentishift.data.records import Sources, Target, latents_from_table
from sentishift.stages import train as stage


@step
def train(
    sources: Tables,
    source_latents: Tables,
    targets: Tables,
    target_latents: Tables,
    method: MethodConfig,
    seed: int,
) -> tuple[Annotated[Checkpoints, "classifiers"], Annotated[dict[str, Any], "method_curves"]]:
    """Runs the method for each target."""
    classifiers, curves = Checkpoints(), {}
    for name, table in targets.items():
        target = Target.from_table(table)
        classifier, curves[name] = stage.train(
            Sources.from_table(sources[target.group]),
            latents_from_table(source_latents[target.group]),
            target,
            latents_from_table(target_latents[name]),
            method,
            seed,
        )
        classifiers[name] = classifier.to_checkpoint()
    return classifiers, curves
