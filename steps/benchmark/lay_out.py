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
    """Reads the public files, and makes the tasks."""
    layouts = planning.lay_out(table.data, targets, table, table.drop_overlap)
    plans = {name: plan for each in layouts for name, plan in each.plans.items()}
    tasks = {name: task for each in layouts for name, task in each.tasks.items()}
    return (
        Tables({each.group: each.corpus.to_table() for each in layouts}),
        Tables({each.group: each.rest.to_table() for each in layouts if each.rest.texts}),
        Checkpoints({name: plan.to_checkpoint() for name, plan in plans.items()}),
        Tables({name: labels_to_table(task.target_labels) for name, task in tasks.items()}),
        {name: task.facts for name, task in tasks.items()},
    )
