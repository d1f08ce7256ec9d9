from typing import Annotated

from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.latents import LatentFiles
from materializers.notes import Notes
from materializers.parquet import Tables
from sentishift.config.methods import MethodConfig
from sentishift.data.records import Sources, Target


@step
def train(
    sources: Tables,
    source_latents: LatentFiles,
    targets: Tables,
    target_latents: LatentFiles,
    tokenizers: Checkpoints,
    method: MethodConfig,
    seed: int,
    handed: Tables | None = None,
    handed_latents: LatentFiles | None = None,
) -> tuple[
    Annotated[Checkpoints, "classifiers"],
    Annotated[Notes, "method_curves"],
    Annotated[Notes, "latent_maps"],
    Annotated[Tables, "evidence"],
]:
    """Runs the method for each target, and estimates how far to trust the result."""
    # Here, so that cached runs do not load their libraries.
    from sentishift.promotion.evidence import Evidence
    from sentishift.report.latent_map import latent_map
    from sentishift.stages import train as stage

    classifiers, curves, maps, evidence = Checkpoints(), Notes(), Notes(), Tables()
    for name, table in targets.items():
        target, labelled = Target.from_table(table), None
        if handed and handed_latents and name in handed:
            labelled = Sources.from_table(handed[name]), handed_latents[name].whole()
        rows = (
            Sources.from_table(sources[target.group]),
            source_latents[target.group],
            target,
            target_latents[name],
        )
        adapted = stage.train(*rows, tokenizers[target.group], method, seed, labelled)
        classifiers[name], curves[name] = adapted.to_checkpoint(), adapted.curves
        maps[name] = latent_map(*rows, adapted.committee)
        learnt = labelled[0].texts if labelled else ()
        evidence[name] = Evidence.of(*rows, adapted.committee, learnt).to_table()
    return classifiers, curves, maps, evidence
