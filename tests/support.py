"""Generated reviews, and ways to run the commands."""

import os
import random
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from click.testing import CliRunner

ROOT = Path(__file__).parents[1]
OPINIONS = {
    "negative": ["awful", "poor", "broken", "dull"],
    "neutral": ["average", "okay", "ordinary", "plain"],
    "positive": ["great", "lovely", "superb", "sturdy"],
}
TOPICS = {
    "books": ["novel", "author", "page"],
    "films": ["actor", "scene", "camera"],
    "pans": ["lid", "handle", "steel"],
    "tents": ["pole", "zip", "canvas"],
}
FILLERS = "the a this it was is very quite really and so my our that one".split()  # noqa: SIM905
WORDS = [word for words in [*OPINIONS.values(), *TOPICS.values(), FILLERS] for word in words]
QUICK = {"name": "source-only", "steps": 150, "batch_size": 32, "learning_rate": 0.02}


def reviews(domain, rows=120, classes=("negative", "positive"), seed=0):
    draw = random.Random(f"{domain}{seed}")
    labels = [classes[row % len(classes)] for row in range(rows)]
    texts = [
        " ".join(
            [
                draw.choice(TOPICS[domain]),
                *draw.choices(FILLERS, k=draw.randint(2, 5)),
                *draw.choices(OPINIONS[label], k=2),
            ]
        )
        for label in labels
    ]
    return pd.DataFrame({"text": texts, "label": labels})


def run(*command, cwd=None, env=None, check=True):
    """Runs a program of this environment, or any other by its path."""
    program = Path(sys.executable).parent / command[0]
    result = subprocess.run(
        [program, *map(str, command[1:])],
        cwd=cwd,
        env=os.environ | {key: str(value) for key, value in (env or {}).items()},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert not check or result.returncode == 0, result.stderr[-3000:]
    return result


def invoke(*arguments):
    """Runs `sentishift` in this process."""
    from sentishift.cli import main

    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def copy_project(destination):
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "tests", "models", "dist")
    return Path(shutil.copytree(ROOT, destination, ignore=unwanted))


def translated(frame):
    """The reviews in a made-up language, whose words are ours spelt backwards, with a suffix."""
    return frame.assign(text=[" ".join(map(foreign, text.split())) for text in frame["text"]])


def foreign(word):
    return f"{word[::-1]}ö"


def write_vectors(path, words, matrix):
    lines = [f"{word} {' '.join(map(str, row))}" for word, row in zip(words, matrix, strict=True)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([f"{len(words)} {matrix.shape[1]}", *lines, ""]), encoding="utf-8")
    return path


def twin_vectors(count, width=8):
    """Clustered vectors, and a rotated copy with a little noise."""
    random = np.random.default_rng(0)
    ours = random.normal(size=(5, width))[random.integers(5, size=count)]
    ours += random.normal(size=(count, width))
    rotation = np.linalg.qr(random.normal(size=(width, width))).Q
    theirs = ours @ rotation + random.normal(scale=0.01, size=ours.shape)
    return ours.astype(np.float32), theirs.astype(np.float32)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def wait_for(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.5)
    raise TimeoutError(f"gave up waiting for {what}")


@contextmanager
def background(folder):
    """Yields a way to start programs that log to `folder`, and are killed with their children."""
    started = []

    def start(name, command, env=None):
        env = os.environ | {key: str(value) for key, value in (env or {}).items()}
        with (folder / f"{name}.log").open("w") as log:
            options = {"cwd": folder, "env": env, "stdout": log, "stderr": log}
            started.append(psutil.Popen(list(map(str, command)), **options))

    try:
        yield start
    finally:
        for parent in started:
            with suppress(psutil.NoSuchProcess):
                for process in [*parent.children(recursive=True), parent]:
                    process.kill()
