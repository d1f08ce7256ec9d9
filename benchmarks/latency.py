"""One review at a time beside `transformers.pipeline`, in process and served by MLflow."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mlflow.pyfunc
import numpy as np
import psutil
import requests
import transformers
from timing import PREFIX, default_model, show, texts_of, timed

from sentishift.packaging import save_pyfunc

INPUTS = {"other sentences": 200, "long reviews": 40}
PEER_CODE = """
import mlflow, transformers

class Peer(mlflow.pyfunc.PythonModel):
    def load_context(self, context):
        self.pipeline = transformers.pipeline("text-classification", {name!r})

    def predict(self, context, model_input, params=None):
        return self.pipeline(list(map(str, model_input)), truncation=True, max_length={tokens})

mlflow.models.set_model(Peer())
"""

Ask = Callable[[str], object]


@contextmanager
def served(folder: Path) -> Iterator[Ask]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        url = f"http://127.0.0.1:{(port := free.getsockname()[1])}"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    server = psutil.Popen(
        ["mlflow", "models", "serve", "-m", folder, "-p", str(port), "--env-manager", "local"],
        cwd=folder.parent, env=os.environ | {"PATH": path},
        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
    )  # fmt: skip
    try:
        with requests.Session() as session:
            while server.poll() is None:
                with suppress(requests.ConnectionError):
                    session.get(f"{url}/ping")
                    break
                time.sleep(0.5)
            yield lambda text: session.post(
                f"{url}/invocations", json={"inputs": [text]}
            ).raise_for_status()
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()


def percentiles(ask: Ask, prefix: str = "") -> list[Any]:
    ask("Warming up.")
    return [
        np.percentile([timed(partial(ask, prefix + text))[1] for text in texts], [50, 99]) * 1000
        for texts in (texts_of(kind, count) for kind, count in INPUTS.items())
    ]


def compare(place: str, ours: list[Any], theirs: list[Any]) -> None:
    for kind, we, they in zip(INPUTS, ours, theirs, strict=True):
        show(place, kind, "peer p50, p99 ms", *they, "ours", *we, "ratios", *(they / we))


def main() -> None:
    model = default_model()
    name, tokens = (model.encoder.checkpoint.settings[key] for key in ("name", "max_tokens"))
    # Its head is untrained, which changes no time.
    peer = partial(
        transformers.pipeline("text-classification", name), truncation=True, max_length=tokens
    )
    compare(
        "in process", percentiles(lambda text: model.predict([text])), percentiles(peer, PREFIX)
    )
    with TemporaryDirectory() as scratch:
        with served(save_pyfunc(model, "", Path(scratch))) as ask:
            ours = percentiles(ask)
        (code := Path(scratch, "peer.py")).write_text(PEER_CODE.format(name=name, tokens=tokens))
        mlflow.pyfunc.save_model(Path(scratch, "peer"), python_model=str(code), pip_requirements=[])
        with served(Path(scratch, "peer")) as ask:
            compare("served", ours, percentiles(ask, PREFIX))


if __name__ == "__main__":
    main()
