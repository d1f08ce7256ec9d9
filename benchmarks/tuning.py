"""Tuning the default encoder beside Hugging Face's `Trainer`, on the same rows.

Each is scored on another domain: `Trainer` by its own head, and ours by `source-only`'s.
"""

from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd
import transformers
from timing import PREFIX, rows_of, show, timed

import sentishift
from sentishift.encoders.transformer import tuning
from sentishift.presets import BASE_ENCODER, PRESETS

CASES = {
    "sentences": (
        ["reviews5:camera/train", "reviews5:movie1/train"],
        "reviews5:restaurant/train",
        600,
        600,
    ),
    "long reviews": (["blitzer:books", "blitzer:dvd"], "blitzer:kitchen", 100, 100),
}
TOKENS = PRESETS["default"]["english"]["max_tokens"]
TRAINERS: dict[str, dict[str, Any]] = {
    "defaults, one epoch": {},
    "grouped by length, batches of 16": {
        "train_sampling_strategy": "group_by_length",
        "per_device_train_batch_size": 16,
    },
}


def by_trainer(
    rows: pd.DataFrame, tested: pd.DataFrame, options: dict[str, Any]
) -> tuple[float, float]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(BASE_ENCODER)

    def examples(frame: pd.DataFrame) -> Any:
        return [
            {**tokenizer(PREFIX + text, truncation=True, max_length=TOKENS), "label": int(label)}
            for text, label in zip(frame["text"], frame["label"] == "positive", strict=True)
        ]

    transformers.set_seed(0)
    quiet: dict[str, Any] = {"save_strategy": "no", "report_to": "none", "disable_tqdm": True}
    with TemporaryDirectory() as scratch:
        trainer = transformers.Trainer(
            transformers.AutoModelForSequenceClassification.from_pretrained(BASE_ENCODER),
            transformers.TrainingArguments(scratch, num_train_epochs=1, **quiet, **options),
            train_dataset=examples(rows),
            processing_class=tokenizer,
        )
        _, seconds = timed(trainer.train)
        trainer.args.train_sampling_strategy = "sequential"
        result: Any = trainer.predict(examples(tested))
    return seconds, float(np.mean(result.predictions.argmax(axis=1) == result.label_ids))


def by_us(rows: pd.DataFrame, tested: pd.DataFrame) -> tuple[float, float, float]:
    """Seconds of tuning, seconds of the whole fit, and accuracy."""
    spent, tune = [], tuning.tune

    def watched(*arguments: Any) -> Any:
        curves, seconds = timed(partial(tune, *arguments))
        spent.append(seconds)
        return curves

    tuning.tune = watched  # type: ignore[assignment]
    encoder = {"tuning": {"rows": len(rows), "epochs": 1}}
    unused = pd.DataFrame({"text": ["No target is adapted to."]})
    model, whole = timed(
        partial(sentishift.fit, rows, unused, encoder=encoder, method="source-only")
    )
    tuning.tune = tune
    return spent[0], whole, float(np.mean(model.predict(tested) == tested["label"]))


@click.command(help=__doc__)
@click.option("--case", "cases", type=click.Choice(list(CASES)), multiple=True, default=list(CASES))
@click.option(
    "--trainer",
    "trainers",
    type=click.Choice(list(TRAINERS)),
    multiple=True,
    default=list(TRAINERS),
)
def main(cases: list[str], trainers: list[str]) -> None:
    for case in cases:
        sources, target, each, count = CASES[case]
        rows, tested = pd.concat(rows_of(one, each) for one in sources), rows_of(target, count)
        ours, whole, accuracy = by_us(rows, tested)
        show(case, len(rows), "ours: tuning s", ours, "whole fit s", whole, "accuracy", accuracy)
        for name in trainers:
            seconds, accuracy = by_trainer(rows, tested, TRAINERS[name])
            show(
                case, name, seconds, "accuracy", accuracy, "ratios", seconds / ours, seconds / whole
            )


if __name__ == "__main__":
    main()
