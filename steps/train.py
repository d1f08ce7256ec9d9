from typing import Annotated

from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.notes import Notes
from materializers.parquet import Tables
from sentishift.config import MethodConfig
from sentishift.data.records import Sources, Target, latents_from_table


@step
def train(
    sources: Tables,
    source_latents: Tables,
    targets: Tables,
    target_latents: Tables,
    tokenizers: Checkpoints,
    method: MethodConfig,
    seed: int,
    handed: Tables | None = None,
    handed_latents: Tables | None = None,
) -> tuple[
    Annotated[Checkpoints, "classifiers"],
    Annotated[Notes, "method_curves"],
    Annotated[Notes, "latent_maps"],
]:
    """Runs the method for each target, and estimates how far to trust the result."""
    # Here, so that cached runs do not load their libraries.
    from sentishift.report.latent_map import latent_map
    from sentishift.stages import train as stage

    classifiers, curves, maps = Checkpoints(), Notes(), Notes()
    for name, table in targets.items():
        target, labelled = Target.from_table(table), None
        if handed and handed_latents and name in handed:
            labelled = Sources.from_table(handed[name]), latents_from_table(handed_latents[name])
        rows = (
            Sources.from_table(sources[target.group]),
            latents_from_table(source_latents[target.group]),
            target,
            latents_from_table(target_latents[name]),
        )
        adapted = stage.train(*rows, tokenizers[target.group], method, seed, labelled)
        classifiers[name], curves[name] = adapted.to_checkpoint(), adapted.curves
        maps[name] = latent_map(*rows, adapted.committee)
    return classifiers, curves, maps
