from typing import Annotated, Any

from zenml import step
from zenml.logger import get_logger

from materializers.parquet import Tables
from sentishift.config import RunConfig
from sentishift.data.ingest import make_tasks, read_inputs, with_target_text
from sentishift.data.records import labels_to_table

logger = get_logger(__name__)


@step
def ingest(
    config: RunConfig, shard: int
) -> tuple[
    Annotated[Tables, "sources"],
    Annotated[Tables, "targets"],
    Annotated[Tables, "target_labels"],
    Annotated[dict[str, Any], "facts"],
]:
    """Reads the files, takes this shard's targets, and drops their overlap from the sources."""
    sources, targets = read_inputs(config)
    own = dict(list(targets.items())[shard :: config.shard_count])
    tasks = make_tasks(sources, own, config.columns)
    if config.encoder.reads_words:
        tasks = {name: with_target_text(name, task) for name, task in tasks.items()}
        domains = [part.name for sheet in sources for part in sheet.split(config.domain_column)]
        config.encoder.vectors.check_domains([*domains, *targets])
    for name, task in tasks.items():
        dropped = task.facts["source_rows_overlapping"]
        logger.info("Dropped %d source rows that also stand in %s.", dropped, name)
    groups = {task.target.group: task.sources for task in tasks.values()}
    return (
        Tables({group: rows.to_table() for group, rows in groups.items()}),
        Tables({name: task.target.to_table() for name, task in tasks.items()}),
        Tables({name: labels_to_table(task.target_labels) for name, task in tasks.items()}),
        {name: task.facts | {"group": task.target.group} for name, task in tasks.items()},
    )
