"""The tasks of a suite's default table, as the benchmark pipeline encodes and caches them."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentishift.benchmark.choosing import narrowed
from sentishift.benchmark.study import texts_of, with_inputs
from sentishift.benchmark.suite import Suite, Table
from sentishift.checkpoint import Checkpoint
from sentishift.cli.pipeline import pipelines, suite_file
from sentishift.data.records import Latents, Sources, Target, labels_from_table
from sentishift.methods import BASELINE
from sentishift.parsing import parse, read_yaml
from sentishift.storage import replacing


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    table: Table
    tokenizer: Checkpoint
    sources: Sources
    source_latents: Latents
    target: Target
    target_latents: Latents
    labels: NDArray[np.int64]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("suite", choices=["reviews5", "blitzer-raw", "amazon", "webis"])
    parser.add_argument("--target", action="append", default=[])
    parser.add_argument("--out", type=Path, required=True, help="Finished targets are kept here.")
    return parser


def measured(
    given: argparse.Namespace, frozen: bool, measure: Callable[[Task], list[dict[str, Any]]]
) -> pd.DataFrame:
    """Resumes: a target whose file is in `--out` is not measured again."""
    path = suite_file(given.suite)
    table = parse(Suite, read_yaml(path), origin=str(path)).tables[0]
    table = narrowed(table, given.target, BASELINE, {"tune": False} if frozen else {}, [])
    files = {name: given.out / f"{given.suite}-{name}.csv" for name in table.targets}
    if not all(file.exists() for file in files.values()):
        for task in _tasks(table):
            if not files[task.name].exists():
                rows = pd.DataFrame(measure(task)).assign(target=task.name)
                with replacing(files[task.name]) as scratch:
                    rows.to_csv(scratch, index=False)
    return pd.concat(map(pd.read_csv, files.values()), ignore_index=True)


def _tasks(table: Table) -> Iterator[Task]:
    steps = pipelines("benchmark").benchmark_pipeline(table).steps

    def load(step: str, shard: int, name: str) -> Any:
        return steps[f"{step}_{shard}"].outputs[name][0].load()

    for n in range(len(table.shards)):
        corpus, others, plans, labels = (
            load("lay_out", n, name) for name in ("corpus", "other_texts", "plans", "target_labels")
        )
        latents = [load(f"encode_{side}s", n, f"{side}_latents") for side in ("source", "target")]
        tokenizers = load("featurise", n, "tokenizers")
        for name, plan, rows in with_inputs(plans, latents):
            sources, target = plan.records(texts_of(plan.group, [corpus, others]))
            truth = [plan.classes.index(str(each)) for each in labels_from_table(labels[name])]
            yield Task(
                name, table, tokenizers[plan.group], sources, rows[plan.source_rows],
                target, rows[plan.target_rows], np.array(truth),
            )  # fmt: skip
