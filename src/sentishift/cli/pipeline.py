"""The command line's one door to the pipelines."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from sentishift.benchmark.suite import Table
    from sentishift.config import RunConfig, SourcedConfig


class FinishedRun:
    def __init__(self, config: RunConfig, use_cache: bool) -> None:
        with _stdout_to_stderr():
            pipeline: Any = import_module("mda_pipeline")
            self._run = pipeline.with_options(enable_cache=use_cache)(config)
            self.targets: dict[str, dict[str, Any]] = self._run.steps["publish"].output.load()

    def predictions(self) -> dict[str, pd.DataFrame]:
        """Each target's rows that have text, as the evaluate step scored them."""
        return {
            target: table.to_pandas()
            for step in self._run.steps.values()
            for artifact in step.outputs.get("predictions", [])
            for target, table in artifact.load().items()
        }


def run_backtest(config: SourcedConfig, domains: list[str], use_cache: bool) -> dict[str, Any]:
    with _stdout_to_stderr():
        pipeline = pipelines("backtest").backtest_pipeline.with_options(enable_cache=use_cache)
        result: dict[str, Any] = pipeline(config, domains).steps["compare"].output.load()
    return result


def suite_file(name: str) -> Path:
    folder: Path = pipelines("benchmark").SUITES_FOLDER
    return folder / f"{name}.yaml"


def run_table(table: Table, use_cache: bool) -> tuple[list[dict[str, Any]], dict[str, bytes]]:
    """Its rows' results, and its figures by file name."""
    with _stdout_to_stderr():
        run = pipelines("benchmark").benchmark_pipeline.with_options(enable_cache=use_cache)(table)
        results, figures = (run.steps[name].output.load() for name in ("score", "report"))
    return results, {name: figure["png"][0].as_py() for name, figure in figures.items()}


def pipelines(name: str) -> Any:
    import_module("mda_pipeline")  # Puts the project's folders on the path.
    return import_module(f"pipelines.{name}")


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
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
