"""Time and peak memory at 100,000 and 1,000,000 rows.

The steps of the pipeline run a transformer of the default's width without any layers: a real one
would take a day on a CPU, and adds only its constant weights to their memory.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import pandas as pd
import transformers
from timing import command, generated, rows_of, show

from sentishift.presets import BASE_ENCODER

SIZES = (100_000, 1_000_000)
# Runs the pipeline, and notes each step's CPU seconds and peak memory.
WATCHING = """
import json, re, time, mda_pipeline
from pathlib import Path
from zenml.orchestrators.step_launcher import StepLauncher
launch, noted = StepLauncher.launch, {}
def watched(self):
    Path("/proc/self/clear_refs").write_text("5")
    start, result = time.process_time(), launch(self)
    peak = re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
    noted[self._invocation_id] = [time.process_time() - start, int(peak) * 1024 / 1e9]
    Path("steps.json").write_text(json.dumps(noted))
    return result
StepLauncher.launch = watched
mda_pipeline()
"""


def predicting(model: Path, state: Path, words: int) -> None:
    for size in SIZES:
        pd.DataFrame({"text": generated(size, words)}).to_csv(state / "rows.csv")
        arguments = ["sentishift", "predict", model.absolute(), "rows.csv", "-o", "scored.csv"]
        show("predict", size, "s, CPU s, GB", *command(arguments, state))


def training(state: Path, words: int) -> None:
    transformers.AutoTokenizer.from_pretrained(BASE_ENCODER).save_pretrained(state / "encoder")
    network = transformers.AutoModel.from_pretrained(BASE_ENCODER, num_hidden_layers=0)
    network.save_pretrained(state / "encoder")
    rows_of("reviews5:camera/train", 5000).to_csv(state / "source.csv")
    for size in SIZES:
        pd.DataFrame({"text": generated(size, words)}).to_csv(state / "rows.csv")
        encoder = {"name": "encoder", "tune": False, "prefix": f"{size} "}
        config = {
            "name": f"n{size}",
            "sources": "source.csv",
            "targets": "rows.csv",
            "encoder": encoder,
        }
        (state / "sentishift.yaml").write_text(json.dumps(config))
        command([Path(sys.executable).name, "-c", WATCHING], state)
        for step, figures in json.loads((state / "steps.json").read_text()).items():
            show(step, size, "CPU s, GB", *figures)


@click.command(help=__doc__)
@click.option(
    "--model", type=Path, help="The folder of a model of the fast preset, to predict with."
)
@click.option("--steps/--no-steps", default=True)
@click.option("--words", default=4, show_default=True, help="Of each text.")
def main(model: Path | None, steps: bool, words: int) -> None:
    with TemporaryDirectory() as folder:
        if model:
            predicting(model, Path(folder), words)
        if steps:
            training(Path(folder), words)


if __name__ == "__main__":
    main()
