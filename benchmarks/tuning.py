"""Tuning the default encoder beside Hugging Face's `Trainer`, on the same rows.

Each is scored on another domain: `Trainer` by its own head, and ours by `source-only`'s.
"""

from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd
import torch
import transformers
from timing import PREFIX, rows_of, show, timed

import sentishift
from sentishift.encoders.transformer import tuning
from sentishift.hardware import best_device, best_dtype
from sentishift.presets import BASE_ENCODER, PRESETS

# The sources, the target, the rows of each source, and the rows that are scored.
CASES = {
    "sentences": (
        ["reviews5:camera/train", "reviews5:movie1/train"],
        "reviews5:restaurant/train",
        450,
        1300,
    ),
    "long reviews": (["blitzer:books", "blitzer:dvd"], "blitzer:kitchen", 64, 120),
}
TOKENS = PRESETS["default"]["english"]["max_tokens"]
OURS: dict[str, dict[str, Any]] = {
    "top 2 layers": {},
    "top 4, batches of 16": {"layers": 4, "batch_size": 16},
}
TRAINERS: dict[str, dict[str, Any]] = {
    "defaults": {},
    "grouped": {
        "train_sampling_strategy": "group_by_length",
        "per_device_train_batch_size": 16,
        "bf16": best_dtype(best_device(), "auto") == torch.bfloat16,
        "use_cpu": best_device().type == "cpu",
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
        tested = tested.sort_values("text", key=lambda texts: texts.str.len())
        result: Any = trainer.predict(examples(tested))
    return seconds, float(np.mean(result.predictions.argmax(axis=1) == result.label_ids))


def by_us(
    rows: pd.DataFrame, tested: pd.DataFrame, options: dict[str, Any]
) -> tuple[float, float, float]:
    """Seconds of tuning, seconds of the whole fit, and accuracy."""
    spent, tune = [], tuning.tune

    def watched(*arguments: Any) -> Any:
        curves, seconds = timed(partial(tune, *arguments))
        spent.append(seconds)
        return curves

    tuning.tune = watched  # type: ignore[assignment]
    encoder = {"tuning": {"rows": len(rows), "epochs": 1, **options}}
    unused = pd.DataFrame({"text": ["No target is adapted to."]})
    model, whole = timed(
        partial(sentishift.fit, rows, unused, encoder=encoder, method="source-only")
    )
    tuning.tune = tune
    return spent[0], whole, float(np.mean(model.predict(tested) == tested["label"]))


@click.command(help=__doc__)
@click.option("--case", "cases", type=click.Choice(list(CASES)), multiple=True, default=list(CASES))
@click.option("--only", type=click.Choice([*OURS, *TRAINERS]), multiple=True)
def main(cases: list[str], only: list[str]) -> None:
    for case in cases:
        sources, target, each, count = CASES[case]
        rows, tested = pd.concat(rows_of(one, each) for one in sources), rows_of(target, count)
        for name in only or [*OURS, *TRAINERS]:
            if name in OURS:
                show(
                    case, name, "tuning s, whole fit s, accuracy", *by_us(rows, tested, OURS[name])
                )
            else:
                show(
                    case,
                    f"Trainer, {name}",
                    "s, accuracy",
                    *by_trainer(rows, tested, TRAINERS[name]),
                )


if __name__ == "__main__":
    main()
