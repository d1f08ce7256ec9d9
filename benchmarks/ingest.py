"""Ingesting a large source, overlap removal included, beside `pandas.read_csv` of the same file."""

import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd

from sentishift.config.runs import RunConfig
from sentishift.data.ingest import make_tasks, read_inputs
from sentishift.data.sheet import Sheet

CORPORA = {
    "English sentences": ("reviews5:movie1/train", "reviews5:camera/train"),
    "German, 150 characters": ("webis:de-books/train", "webis:de-dvd/train"),
}
SIZES, TARGET_ROWS, REPEATS = (100_000, 1_000_000), 10_000, 3


def write(folder: Path, locations: tuple[str, ...], rows: int) -> None:
    """Distinct texts, of which a tenth of the target's stand in the source."""
    pool = [text[:150] for each in locations for text in Sheet.read(each).column("text", None)]
    drawn = np.random.default_rng(0).integers(len(pool), size=rows + TARGET_ROWS)
    frame = pd.DataFrame({"text": [f"{pool[row]} {n}" for n, row in enumerate(drawn)]})
    frame["label"] = np.where(drawn % 2, "positive", "negative")
    frame[:rows].to_csv(folder / "source.csv", index=False)
    frame[rows - TARGET_ROWS // 10 :][:TARGET_ROWS].to_csv(folder / "target.csv", index=False)


def measure(folder: Path, ours: bool) -> tuple[float, float]:
    """Seconds, and the megabytes by which the peak of memory grew (on Linux)."""
    files = {"sources": folder / "source.csv", "targets": folder / "target.csv"}
    config = RunConfig.model_validate(files)
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, perf_counter()
    if ours:
        (task,) = make_tasks(*read_inputs(config), config.columns).values()
        assert task.facts["source_rows_overlapping"] >= TARGET_ROWS // 10
    else:
        pd.read_csv(files["sources"])
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return perf_counter() - start, grown / 1024


def main() -> None:
    fresh = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool, TemporaryDirectory() as name:
        for corpus, locations in CORPORA.items():
            for rows in SIZES:
                pool.submit(write, Path(name), locations, rows).result()
                (ours, memory), (peer, _) = (
                    min(pool.submit(measure, Path(name), own).result() for _ in range(REPEATS))
                    for own in (True, False)
                )
                print(
                    f"{corpus}, {rows:,} rows: {ours:.2f} s and {memory:.0f} MB; "
                    f"pandas {peer:.2f} s; ratio {ours / peer:.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
