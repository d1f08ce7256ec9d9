"""How much the movie scores owe to sentences that overlap removal cannot see.

Movie2's sentences were cut from Movie1's snippets, so a test row may be part of a source row, or
hold one, without being equal to it.
"""

import numpy as np
import pandas as pd

import sentishift
from sentishift.data.labels import match_classes
from sentishift.data.overlap import normalise
from sentishift.data.public import REVIEWS5_STEMS
from sentishift.data.sheet import Sheet

MIN_CHARACTERS = 30


def normalised(part: str) -> list[bytes]:
    return normalise(Sheet.read(f"reviews5:{part}").column("text", None))


def main() -> None:
    for target, source in (("movie1", "movie2"), ("movie2", "movie1")):
        tested = normalised(f"{target}/test")
        kept = set(normalised(f"{source}/train")) - {*tested, *normalised(f"{target}/train")}
        kept = {text for text in kept if len(text) >= MIN_CHARACTERS}
        clean = np.array(
            [
                len(text) < MIN_CHARACTERS or not any(text in row or row in text for row in kept)
                for text in tested
            ]
        )
        sheet = Sheet.read(f"reviews5:{target}/test")
        model = sentishift.fit(
            [f"reviews5:{domain}/train" for domain in REVIEWS5_STEMS if domain != target],
            pd.concat([Sheet.read(f"reviews5:{target}/train").frame, sheet.frame]),
        )
        labels = match_classes(sheet.column("label", None), model.classes_.tolist())
        right = model.predict(sheet.frame) == np.array(labels)
        print(
            f"{target}: {right.mean():.2%} on all {len(right)} test rows, "
            f"{right[clean].mean():.2%} without the {(~clean).sum()} that overlap in part"
        )


if __name__ == "__main__":
    main()
