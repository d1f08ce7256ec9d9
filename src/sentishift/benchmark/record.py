"""Logs a table to MLflow: a run for each row, and one that holds the table and its figures."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sentishift.benchmark.display import markdown
from sentishift.benchmark.suite import Table
from sentishift.curves import Curves
from sentishift.registry import connected
from sentishift.tracking import recorded_run

EXPERIMENT = "benchmarks"


def record(
    table: Table,
    results: list[dict[str, Any]],
    facts: dict[str, Any],
    curves: dict[str, dict[str, Curves]],
    figures: dict[str, bytes],
    tags: dict[str, str],
) -> None:
    """`curves` are by row and target."""
    shared = table.model_dump(exclude={"rows"}) | {"tasks": facts}
    rows = {name: row for row in table.rows for name in (row.name, row.uncorrected_name)}
    files = figures | {"table.md": markdown(table, results).encode()}
    with connected() as client, TemporaryDirectory() as scratch:
        for result in results:
            row, scores = rows[result["name"]], dict(result)
            own = row.model_dump(exclude={"paper"})
            parameters = shared | {
                "row": own,
                "uses_target_labels": scores.pop("uses_target_labels"),
            }
            name, losses = f"{table.name}: {result['name']}", curves.get(row.name, {})
            with recorded_run(client, EXPERIMENT, name, parameters, scores, losses, tags):
                pass
        for name, content in files.items():
            Path(scratch, name).write_bytes(content)
        means = {result["name"]: result["mean_accuracy"] for result in results}
        with recorded_run(client, EXPERIMENT, table.name, shared, means, {}, tags) as run_id:
            client.log_artifacts(run_id, scratch)
