from typing import Annotated

import pyarrow as pa
from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.latents import LatentFiles
from materializers.notes import Notes
from materializers.parquet import Tables
from sentishift.committee import Committee
from sentishift.data.records import Target, labels_from_table
from sentishift.stages import evaluate as stage


@step
def evaluate(
    classifiers: Checkpoints, targets: Tables, target_latents: LatentFiles, target_labels: Tables
) -> tuple[Annotated[Tables, "predictions"], Annotated[Notes, "metrics"]]:
    """Scores each target. No other step receives the target's labels."""
    predictions, metrics = Tables(), Notes()
    for name, classifier in classifiers.items():
        scores, metrics[name] = stage.evaluate(
            Committee.from_checkpoint(classifier),
            Target.from_table(targets[name]),
            target_latents[name],
            labels_from_table(target_labels[name]),
        )
        predictions[name] = pa.Table.from_pandas(scores, preserve_index=False)
    return predictions, metrics
