from itertools import islice
from typing import Annotated

import pyarrow as pa
from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.latents import LatentFiles
from materializers.parquet import Tables
from sentishift.benchmark.latent_figures import (
    TSNE_TARGETS,
    before_and_after,
    trace,
    training_stages,
)
from sentishift.benchmark.plotting import as_png
from sentishift.benchmark.study import with_inputs
from sentishift.config.methods import MethodConfig


@step
def draw_latents(
    plans: Checkpoints, inputs: list[LatentFiles], method: MethodConfig, seed: int
) -> Annotated[Tables, "figures"]:
    """Trains C-CycleGAN again, watching its generator."""
    traces = {
        name: trace(plan, latents, method, seed)
        for name, plan, latents in islice(with_inputs(plans, inputs), TSNE_TARGETS)
    }
    figures = {
        "stages": training_stages(*next(iter(traces.items()))),
        "tsne": before_and_after(traces),
    }
    return Tables({name: pa.table({"png": [as_png(figure)]}) for name, figure in figures.items()})
