"""`--preset fast`: its accuracy on unseen rows, and its speed beside the default's."""

from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from timing import default_model, frame_of, show, timed

import sentishift

SUITES = {
    "reviews5": ["camera", "laptop", "restaurant", "movie1", "movie2"],
    "blitzer": ["books", "dvd", "kitchen", "electronics"],
}
# The default is timed on fewer rows, as it is slow and its time is linear.
DEFAULTS_CHARACTERS = 12_000
ROUNDS = 2


def split(suite: str, domain: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Amazon's raw reviews have no test file, so every fourth one is kept unseen."""
    if suite == "reviews5":
        seen, unseen = (frame_of(f"{suite}:{domain}/{part}") for part in ("train", "test"))
        return seen, unseen
    rows = frame_of(f"{suite}:{domain}")
    return rows[rows.index % 4 > 0], rows[rows.index % 4 == 0]


def trained(suite: str, domain: str, folder: Path) -> Any:
    """A model that is there already is kept, so that the benchmark can be resumed."""
    if not folder.exists():
        seen, unseen = split(suite, domain)
        part = "/train" if suite == "reviews5" else ""
        sources = [frame_of(f"{suite}:{each}{part}") for each in SUITES[suite] if each != domain]
        sources = [rows[~rows["text"].isin(unseen["text"])] for rows in sources]
        model, seconds = timed(partial(sentishift.fit, sources, seen[["text"]], preset="fast"))
        model.save(folder)
        show(domain, "seconds to train", seconds)
    return sentishift.load(folder)


def rates(model: Any, default: Any, texts: list[str]) -> tuple[float, float]:
    """Rows a second of each, which take turns."""
    some = texts[:: sum(map(len, texts)) // DEFAULTS_CHARACTERS + 1]
    tokens = [sum(map(len, default.encoder.tokenise(each))) for each in (texts, some)]
    runs = partial(model.predict, texts), partial(default.predict, some)
    fast, slow = np.min([[timed(run)[1] for run in runs] for _ in range(ROUNDS)], axis=0)
    return len(texts) / fast, len(texts) / (slow * tokens[0] / tokens[1])


@click.command(help=__doc__)
@click.option("--out", type=Path, required=True, help="Trained models are kept here.")
def main(out: Path) -> None:
    default = default_model()
    show("target", "accuracy", "the student's share", "rows a second", "the default's", "ratio")
    for suite, domains in SUITES.items():
        for domain in domains:
            model = trained(suite, domain, out / f"{suite}-{domain}")
            _, unseen = split(suite, domain)
            accuracy = float(np.mean(model.predict(unseen) == unseen["label"]))
            fast, slow = rates(model, default, list(unseen["text"]))
            show(domain, accuracy, model.assessment["student"]["answers"], fast, slow, fast / slow)


if __name__ == "__main__":
    main()
