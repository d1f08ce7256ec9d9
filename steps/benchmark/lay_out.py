from typing import Annotated, Any

from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.benchmark import planning
from sentishift.benchmark.suite import Table
from sentishift.data.records import labels_to_table


@step
def lay_out(
    table: Table, targets: list[str]
) -> tuple[
    Annotated[Tables, "corpus"],
    Annotated[Tables, "other_texts"],
    Annotated[Checkpoints, "plans"],
    Annotated[Tables, "target_labels"],
    Annotated[dict[str, Any], "facts"],
]:
    """Reads the public files, and makes the tasks that share an encoder."""
    layout = planning.lay_out(table.data, targets, table.encoder, table.drop_overlap)
    return (
        Tables({planning.GROUP: layout.corpus.to_table()}),
        Tables({planning.GROUP: layout.rest.to_table()} if layout.rest.texts else {}),
        Checkpoints({name: plan.to_checkpoint() for name, plan in layout.plans.items()}),
        Tables({name: labels_to_table(task.target_labels) for name, task in layout.tasks.items()}),
        {name: task.facts for name, task in layout.tasks.items()},
    )
