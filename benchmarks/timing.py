"""What the speed benchmarks share: clocks, texts, and a model to score with."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar

import pandas as pd

import sentishift
from sentishift.config.data import LabelRules
from sentishift.data.labels import match_classes
from sentishift.data.sheet import Sheet, as_texts

Result = TypeVar("Result")

PREFIX = "query: "
# Nothing was tuned on the last two.
TEXTS = {
    "sentences": "reviews5:movie1/train",
    "other sentences": "reviews5:restaurant/train",
    "long reviews": "blitzer:kitchen",
}


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def frame_of(location: str) -> pd.DataFrame:
    """Amazon's raw reviews, which have a file for each class, are named without a part."""
    parts = [location] if "/" in location else [f"{location}/negative", f"{location}/positive"]
    rows = pd.concat([Sheet.read(part).frame for part in parts], ignore_index=True)
    labels = match_classes(as_texts(rows["label"]), ["negative", "positive"], LabelRules())
    return rows[["text"]].assign(label=labels)


def rows_of(location: str, count: int) -> pd.DataFrame:
    """Distinct ones, since we encode a repeated text once and the peers do not."""
    rows = frame_of(location).drop_duplicates("text")
    return rows.sample(min(count, len(rows)), random_state=0)


def texts_of(kind: str, count: int) -> list[str]:
    return list(rows_of(TEXTS[kind], count)["text"])


def generated(count: int, words: int) -> list[str]:
    """Distinct texts of any number: pieces of two real sentences."""
    pool, draw = [text.split() for text in texts_of("sentences", 10_000)], random.Random(0)
    halves = (
        draw.choice(pool)[: words // 2] + draw.choice(pool)[-words // 2 :] for _ in range(count)
    )
    return [" ".join(each) for each in halves]


def default_model() -> Any:
    """Trained on few rows and not tuned, neither of which changes how fast it scores."""
    sources, target = rows_of("reviews5:camera/train", 200), rows_of(TEXTS["sentences"], 200)
    return sentishift.fit(sources, target, encoder={"tune": False})


def command(
    arguments: Sequence[object], state: Path, cwd: Path | None = None
) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak gigabytes (on Linux) of a program of this environment."""
    program = [str(Path(sys.executable).with_name(str(arguments[0]))), *map(str, arguments[1:])]
    stores = {"SENTISHIFT_HOME": str(state / "home"), "ZENML_CONFIG_PATH": str(state / "zenml")}
    # Through a small parent, since a child's peak starts at what its parent held.
    watcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    with TemporaryFile("w+") as log:
        done = subprocess.run(
            [sys.executable, "-c", watcher, *program],
            cwd=cwd or state, env=os.environ | stores, stdout=subprocess.PIPE, stderr=log,
        )  # fmt: skip
        if done.returncode:
            log.seek(0)
            sys.exit(log.read())
    seconds, busy, kilobytes = map(float, done.stdout.split())
    return seconds, busy, kilobytes * 1024 / 1e9


def show(*cells: object) -> None:
    print(
        *(f"{each:.4g}" if isinstance(each, float) else each for each in cells),
        sep=" | ",
        flush=True,
    )
