from typing import Annotated

from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.config.encoders import EncoderChoice
from sentishift.data.records import Sources, tokens_to_table
from sentishift.encoders import open_encoder
from sentishift.encoders.base import Pretrained
from sentishift.stages import featurise as stage


@step
def featurise(
    sources: Tables,
    revisions: dict[str, str],
    choices: dict[str, EncoderChoice],
    vectors: Checkpoints | None = None,
    borrowed: Checkpoints | None = None,
) -> tuple[Annotated[Checkpoints, "tokenizers"], Annotated[Tables, "source_tokens"]]:
    """Tokenises the sources, into word pieces, words, TF-IDF terms or features."""
    tokenizers, tables = Checkpoints(), Tables()
    for group, table in sources.items():
        rows = Sources.from_table(table)
        given = Pretrained(revisions[rows.variant], vectors[group] if vectors else None)
        if borrowed and group in borrowed:
            tokenizers[group] = borrowed[group].without("network")
            tokens = open_encoder(borrowed[group]).tokenise(rows.texts)
        else:
            tokenizers[group], tokens = stage.featurise(rows, choices[rows.variant], given)
        tables[group] = tokens_to_table(tokens)
    return tokenizers, tables
