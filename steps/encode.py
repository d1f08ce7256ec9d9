from typing import Annotated

import pyarrow as pa
from zenml import get_step_context, step
from zenml.client import Client

from materializers.checkpoints import Checkpoints
from materializers.latents import LatentFiles, Pending, earlier_files
from materializers.parquet import Tables
from sentishift.checkpoint import Checkpoint
from sentishift.data.records import Target
from sentishift.encoders import open_encoder
from sentishift.stages import encode as stage
from steps import CODE_VARIABLE


@step
def encode_sources(
    encoders: Checkpoints, tokens: Tables
) -> Annotated[LatentFiles, "source_latents"]:
    """Apart from the targets, so that a new or edited target does not encode the sources again."""
    return LatentFiles({group: _pending(each, tokens[group]) for group, each in encoders.items()})


@step
def encode_targets(
    encoders: Checkpoints, targets: Tables
) -> Annotated[LatentFiles, "target_latents"]:
    """From raw text, the way the published model will."""
    return LatentFiles(
        {name: _pending(encoders[Target.group_of(rows)], rows) for name, rows in targets.items()}
    )


@step
def encode_handed(
    encoders: Checkpoints, targets: Tables, handed: Tables
) -> Annotated[LatentFiles, "handed_latents"]:
    """Apart from the targets, so that more labels do not encode a whole target again."""
    groups = {name: Target.group_of(targets[name]) for name in handed}
    return LatentFiles(
        {name: _pending(encoders[groups[name]], rows) for name, rows in handed.items()}
    )


def _pending(checkpoint: Checkpoint, rows: pa.Table) -> Pending:
    context, store = get_step_context(), Client().active_stack.artifact_store
    encoder, own = open_encoder(checkpoint), context.step_run.config
    maker = stage.maker_of(encoder, own.environment[CODE_VARIABLE])
    is_cached = False not in (own.enable_cache, context.pipeline_run.config.enable_cache)
    earlier = earlier_files(store, maker) if maker and is_cached else ()
    return Pending(stage.encode(encoder, rows, earlier), maker)
