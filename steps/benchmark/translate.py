from typing import Annotated

import pyarrow as pa
from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.benchmark import translation
from sentishift.config.encoders import Projection


@step
def read_pairs(pairs: list[str]) -> Annotated[Checkpoints, "language_pairs"]:
    return Checkpoints({pair: translation.read_pair(pair) for pair in pairs})


@step
def translate(pairs: Checkpoints, projection: Projection, seed: int) -> Annotated[Tables, "hits"]:
    """Projects each pair's first language, and looks its test words up."""
    return Tables(
        {
            name: pa.table(translation.translate(pair, projection, seed))
            for name, pair in pairs.items()
        }
    )
