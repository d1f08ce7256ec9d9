"""The command line's one door to the pipelines."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import pandas as pd

    from sentishift.benchmark.suite import Table
    from sentishift.config.fitting import SourcedConfig
    from sentishift.config.runs import RunConfig


Result = TypeVar("Result")

# They tell of ZenML's stack, database and dashboard, which users of our command never chose.
QUIETED = {
    "zenml.config.global_config": logging.ERROR,
    "zenml.zen_stores": logging.WARNING,
    "zenml.pipelines.pipeline_definition": logging.WARNING,
}


def run_training(
    config: RunConfig, use_cache: bool
) -> tuple[dict[str, dict[str, Any]], dict[str, pd.DataFrame]]:
    """Each target's summary, and its rows that have text, as the evaluate step scored them."""

    def outputs(steps: Any) -> Any:
        predictions = {
            target: table.to_pandas()
            for step in steps.values()
            for artifact in step.outputs.get("predictions", [])
            for target, table in artifact.load().items()
        }
        return steps["publish"].output.load(), predictions

    summary, predictions = _run(import_module("mda_pipeline"), [config], use_cache, outputs)
    return summary, predictions


def run_backtest(config: SourcedConfig, domains: list[str], use_cache: bool) -> dict[str, Any]:
    pipeline = pipelines("backtest").backtest_pipeline
    return _run(
        pipeline, [config, domains], use_cache, lambda steps: dict(steps["compare"].output.load())
    )


def _run(
    pipeline: Any, arguments: list[Any], use_cache: bool, outputs: Callable[[Any], Result]
) -> Result:
    def attempt(cached: bool) -> Result:
        return outputs(pipeline.with_options(enable_cache=cached)(*arguments).steps)

    for name, level in QUIETED.items():
        logging.getLogger(name).setLevel(level)
    with stdout_to_stderr():
        result: Result = pipelines("faults").surviving(
            partial(attempt, use_cache), partial(attempt, False)
        )
    return result


def suite_file(name: str) -> Path:
    folder: Path = pipelines("benchmark").SUITES_FOLDER
    return folder / f"{name}.yaml"


def run_table(table: Table, use_cache: bool) -> tuple[list[dict[str, Any]], dict[str, bytes]]:
    """Its rows' results, and its figures by file name."""
    results, figures = _run(
        pipelines("benchmark").benchmark_pipeline,
        [table],
        use_cache,
        lambda steps: [steps[name].output.load() for name in ("score", "report")],
    )
    return results, {name: figure["png"][0].as_py() for name, figure in figures.items()}


def pipelines(name: str) -> Any:
    import_module("mda_pipeline")  # Puts the project's folders on the path.
    return import_module(f"pipelines.{name}")


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """ZenML logs to standard output through a handle of its own, so the descriptor is moved."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
