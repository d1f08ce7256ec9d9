from typing import Annotated

from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.notes import Notes
from materializers.parquet import Tables
from sentishift.config.encoders import Tuning
from sentishift.data.records import Sources, tokens_from_table
from sentishift.encoders import open_encoder


@step
def pretrain(
    tokenizers: Checkpoints,
    tokens: Tables,
    sources: Tables,
    tunings: dict[str, Tuning],
    seed: int,
    borrowed: Checkpoints | None = None,
) -> tuple[Annotated[Checkpoints, "encoders"], Annotated[Notes, "encoder_curves"]]:
    """Tunes or freezes a transformer, trains the autoencoder, or learns the IDF weights."""
    encoders, curves = Checkpoints(), Notes()
    for group, tokenizer in tokenizers.items():
        if borrowed and group in borrowed:
            encoders[group], curves[group] = borrowed[group], {}
            continue
        rows = Sources.from_table(sources[group])
        encoders[group], curves[group] = open_encoder(tokenizer).pretrain(
            tokens_from_table(tokens[group]), rows, tunings.get(rows.variant), seed
        )
    return encoders, curves
