"""Whole commands, from the start of the process to its end."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from timing import PREFIX, command, show, texts_of

from sentishift.presets import BASE_ENCODER

HERE = Path(__file__).parent
EXAMPLES, MODEL = HERE.parent / "examples", "models:/demo-kitchen@champion"
TRAIN = ["zenml", "pipeline", "run", "mda_pipeline", "-c", HERE.parent / "configs" / "example.yaml"]
PEER = (
    "import pandas as pd; from sentence_transformers import SentenceTransformer;"
    f"SentenceTransformer({BASE_ENCODER!r}).encode(list({PREFIX!r} + pd.read_csv('new.csv').text))"
)


def main() -> None:
    with TemporaryDirectory() as folder:
        state = Path(folder)

        def best(*arguments: object, runs: int = 3, cwd: Path = state) -> float:
            return min(command(arguments, state, cwd)[0] for _ in range(runs))

        show("python", best("python", "-c", "pass"))
        show("sentishift --help", best("sentishift", "--help"))
        show("sentishift inspect", best("sentishift", "inspect", EXAMPLES / "books.csv"))
        show("the example's first run: s, CPU s, GB", *command(TRAIN, state))
        cached = best(*TRAIN, runs=2)
        empty = best("zenml", "pipeline", "run", "empty_pipeline.empty", cwd=HERE)
        show("cached", cached, "an empty pipeline", empty, "ratio", cached / empty)
        for count in (10, 500):
            pd.DataFrame({"text": texts_of("sentences", count)}).to_csv(state / "new.csv")
            config = {"model": MODEL, "input": "new.csv", "output": f"out-{count}"}
            (state / "scoring.yaml").write_text(json.dumps(config))
            peer = best("python", "-c", PEER, runs=1)
            for name, arguments in {
                "predict": ["sentishift", "predict", MODEL, "new.csv", "-o", "scored.csv"],
                "scoring_pipeline": ["zenml", "pipeline", "run", "scoring_pipeline"],
            }.items():
                seconds = best(*arguments, runs=1)
                show(
                    name,
                    f"{count} rows",
                    seconds,
                    "the peer's script",
                    peer,
                    "ratio",
                    peer / seconds,
                )


if __name__ == "__main__":
    main()
