from typing import Annotated

from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.config import EncoderChoice
from sentishift.data.records import Sources, tokens_to_table
from sentishift.encoders.base import Pretrained
from sentishift.stages import featurise as stage


@step
def featurise(
    sources: Tables, revision: str, choice: EncoderChoice, vectors: Checkpoints | None = None
) -> tuple[Annotated[Checkpoints, "tokenizers"], Annotated[Tables, "source_tokens"]]:
    """Tokenises the sources, into word pieces, words, TF-IDF terms or features."""
    tokenizers, tables = Checkpoints(), Tables()
    for group, table in sources.items():
        given = Pretrained(revision, vectors[group] if vectors else None)
        tokenizers[group], tokens = stage.featurise(Sources.from_table(table), choice, given)
        tables[group] = tokens_to_table(tokens)
    return tokenizers, tables
