"""`--preset fast`: its accuracy on unseen rows, and its speed beside the default's."""

from functools import partial
from pathlib import Path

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


def split(suite: str, domain: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Amazon's raw reviews have no test file, so every fourth one is kept unseen."""
    if suite == "reviews5":
        seen, unseen = (frame_of(f"{suite}:{domain}/{part}") for part in ("train", "test"))
        return seen, unseen
    rows = frame_of(f"{suite}:{domain}")
    return rows[rows.index % 4 > 0], rows[rows.index % 4 == 0]


@click.command(help=__doc__)
@click.option("--out", type=Path, required=True, help="Trained models are kept here.")
def main(out: Path) -> None:
    default = default_model()
    default.predict("Warming up.")
    show("target", "accuracy", "the student's share", "rows a second", "the default's", "ratio")
    for suite, domains in SUITES.items():
        for domain in domains:
            (seen, unseen), folder = split(suite, domain), out / f"{suite}-{domain}"
            if not folder.exists():
                part = "/train" if suite == "reviews5" else ""
                sources = [frame_of(f"{suite}:{each}{part}") for each in domains if each != domain]
                sources = [rows[~rows["text"].isin(unseen["text"])] for rows in sources]
                sentishift.fit(sources, seen[["text"]], preset="fast").save(folder)
            model, texts = sentishift.load(folder), list(unseen["text"])
            model.predict(seen["text"][:50])
            predicted, seconds = timed(partial(model.predict, texts))
            lengths = np.array([len(text) for text in texts])
            some = texts[:: int(lengths.sum() // DEFAULTS_CHARACTERS) + 1]
            tokens = [sum(map(len, default.encoder.tokenise(each))) for each in (texts, some)]
            slow = timed(partial(default.predict, some))[1] * tokens[0] / tokens[1]
            share = (model.assessment or {})["student"]["answers"]
            accuracy = float(np.mean(predicted == unseen["label"]))
            show(domain, accuracy, share, len(texts) / seconds, len(texts) / slow, slow / seconds)


if __name__ == "__main__":
    main()
