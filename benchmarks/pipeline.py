"""One Reviews-5 target from raw files to the registry, and then again from the cache."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from peer import encode_with_peer, texts_of, timed

from sentishift.config import RunConfig
from sentishift.parsing import parse, read_yaml

HERE = Path(__file__).parent
CONFIG = HERE.parent / "configs" / "reviews5.yaml"
OURS = ["mda_pipeline", "-c", str(CONFIG)]
EMPTY = ["empty_pipeline.empty"]
RERUNS = 5


def run(arguments: list[str], state: Path) -> tuple[float, float]:
    """Seconds and peak gigabytes (on Linux) of a whole `zenml pipeline run` process."""
    command = [str(Path(sys.executable).with_name("zenml")), "pipeline", "run", *arguments]
    environment = os.environ | {
        "SENTISHIFT_HOME": str(state / "home"),
        "ZENML_CONFIG_PATH": str(state / "zenml"),
    }
    with (state / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=HERE, env=environment, stdout=log, stderr=log)
        (_, status, usage), seconds = timed(lambda: os.wait4(process.pid, 0))
    if status:
        sys.exit((state / "log").read_text())
    return seconds, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    config = parse(RunConfig, read_yaml(CONFIG), origin=str(CONFIG))
    (target,) = config.targets
    texts = texts_of([*(file.path for file in config.sources), target.path, str(target.test_path)])
    with TemporaryDirectory() as folder:
        state = Path(folder)
        seconds, gigabytes = run(OURS, state)
        run(EMPTY, state)
        reruns = [(run(OURS, state)[0], run(EMPTY, state)[0]) for _ in range(RERUNS)]
    cached, empty = map(median, zip(*reruns, strict=True))
    _, peer = encode_with_peer(texts, config.encoder.name)
    print(f"first run {seconds:.1f} s, {gigabytes:.2f} GB at the peak")
    print(f"peer encoding its {len(texts)} texts {peer:.1f} s, ratio {seconds / peer:.2f}")
    print(f"cached rerun {cached:.2f} s, empty pipeline {empty:.2f} s, ratio {cached / empty:.2f}")


if __name__ == "__main__":
    main()
