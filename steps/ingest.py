from typing import Annotated, Any

from zenml import step
from zenml.logger import get_logger

from materializers.parquet import Tables
from sentishift.config.fitting import SourcedConfig
from sentishift.config.runs import RunConfig
from sentishift.data.ingest import Task, holding_out, read_inputs, read_sources
from sentishift.data.records import labels_to_table
from sentishift.data.sheet import Sheet
from sentishift.registry import champion_with_encoder
from sentishift.stages import ingest as stage

logger = get_logger(__name__)

Ingested = tuple[
    Annotated[Tables, "sources"],
    Annotated[Tables, "targets"],
    Annotated[Tables, "target_labels"],
    Annotated[Tables, "handed_labels"],
    Annotated[Tables, "reference"],
    Annotated[dict[str, Any], "facts"],
]


@step
def ingest(config: RunConfig, shard: int) -> Ingested:
    """Reads the files, takes this shard's targets, and drops their overlap from the sources."""
    sources, targets = read_inputs(config)
    handed, reference = (
        [Sheet.read(path, hints=config.hints) for path in paths]
        for paths in (config.target_labels, config.promotion.reference)
    )
    own = list(targets)[shard :: config.shard_count]
    tasks = stage.ingest(sources, targets, config, handed, own, reference)
    for name, task in tasks.items():
        chosen = config.encoders[task.sources.variant]
        wanted = f"{config.name}-{name}", chosen.name, chosen.layers
        if chosen.reuse and (lender := champion_with_encoder(*wanted)):
            tasks[name] = stage.borrowing(name, task, lender)
    pooled, rows, labels, learnt, judged, facts = _packed(tasks)
    return pooled, rows, labels, learnt, judged, facts  # ZenML looks for a literal tuple.


@step
def hold_out(config: SourcedConfig, domain: str) -> Ingested:
    """Takes one of the sources for the target."""
    sources, target = holding_out(
        read_sources(config.sources, config.columns), domain, config.domain_column
    )
    tasks = stage.ingest(sources, {domain: target}, config)
    pooled, rows, labels, learnt, judged, facts = _packed(tasks)
    return pooled, rows, labels, learnt, judged, facts


def _packed(tasks: dict[str, Task]) -> Ingested:
    for name, task in tasks.items():
        if dropped := task.facts["source_rows_overlapping"]:
            logger.info("Dropped %d source rows that also stand in %s.", dropped, name)
    groups = {task.target.group: task.sources for task in tasks.values()}
    return (
        Tables({group: rows.to_table() for group, rows in groups.items()}),
        Tables({name: task.target.to_table() for name, task in tasks.items()}),
        Tables({name: labels_to_table(task.target_labels) for name, task in tasks.items()}),
        Tables({name: task.handed.to_table() for name, task in tasks.items() if task.handed}),
        Tables({name: each.reference.to_table() for name, each in tasks.items() if each.reference}),
        {name: task.facts | {"group": task.target.group} for name, task in tasks.items()},
    )
