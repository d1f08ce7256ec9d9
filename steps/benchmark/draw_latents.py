from itertools import islice
from typing import Annotated

import pyarrow as pa
from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.benchmark.latent_figures import (
    TSNE_TARGETS,
    before_and_after,
    trace,
    training_stages,
)
from sentishift.benchmark.plotting import as_png
from sentishift.benchmark.study import Plan, stacked_latents
from sentishift.config import MethodConfig


@step
def draw_latents(
    plans: Checkpoints, inputs: list[Tables], method: MethodConfig, seed: int
) -> Annotated[Tables, "figures"]:
    """Trains C-CycleGAN again, watching its generator."""
    latents = stacked_latents([table for tables in inputs for table in tables.values()])
    traces = {
        name: trace(Plan.from_checkpoint(plan), latents, method, seed)
        for name, plan in islice(plans.items(), TSNE_TARGETS)
    }
    figures = {
        "stages": training_stages(*next(iter(traces.items()))),
        "tsne": before_and_after(traces),
    }
    return Tables({name: pa.table({"png": [as_png(figure)]}) for name, figure in figures.items()})
