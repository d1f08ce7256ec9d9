from typing import Annotated

from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.data.records import Target, latents_to_table, tokens_from_table
from sentishift.encoders import open_encoder


@step
def encode_sources(encoders: Checkpoints, tokens: Tables) -> Annotated[Tables, "source_latents"]:
    """Apart from the targets, so that a new or edited target does not encode the sources again."""
    return Tables(
        {
            group: latents_to_table(open_encoder(encoder).encode(tokens_from_table(tokens[group])))
            for group, encoder in encoders.items()
        }
    )


@step
def encode_targets(encoders: Checkpoints, targets: Tables) -> Annotated[Tables, "target_latents"]:
    """From raw text, the way the published model will."""
    latents = Tables()
    for name, table in targets.items():
        target = Target.from_table(table)
        encoder = open_encoder(encoders[target.group])
        latents[name] = latents_to_table(encoder.encode_texts(target.texts))
    return latents


@step
def encode_handed(
    encoders: Checkpoints, targets: Tables, handed: Tables
) -> Annotated[Tables, "handed_latents"]:
    """Apart from the targets, so that more labels do not encode a whole target again."""
    latents = Tables()
    for name, table in handed.items():
        encoder = open_encoder(encoders[Target.from_table(targets[name]).group])
        latents[name] = latents_to_table(encoder.encode_texts(table["text"].to_pylist()))
    return latents
