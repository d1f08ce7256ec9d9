from typing import Annotated

from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.config.encoders import Vectors
from sentishift.data.records import Sources


@step
def word_vectors(
    sources: Tables, revisions: dict[str, str], vectors: Vectors, seed: int
) -> Annotated[Checkpoints, "word_vectors"]:
    """Reads or trains each language's vectors. `revisions` keys the cache on their files."""
    # Here, so that other encoders and cached runs do not load its libraries.
    from sentishift.stages import vectors as stage

    return Checkpoints(
        {
            group: stage.word_vectors(Sources.from_table(table), vectors, seed)
            for group, table in sources.items()
        }
    )
