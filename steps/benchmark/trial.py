from typing import Annotated, Any

import pyarrow as pa
from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.benchmark.study import Plan, stacked_latents
from sentishift.benchmark.suite import Setup
from sentishift.benchmark.text_cnn import word_numbers
from sentishift.benchmark.trial import run_trial
from sentishift.data.records import labels_from_table, latents_to_table


@step
def number_words(corpus: Tables, other_texts: Tables) -> Annotated[Tables, "word_numbers"]:
    """What TextCNN takes in place of latents."""
    tables = [*corpus.values(), *other_texts.values()]
    texts = [text for table in tables for text in table["text"].to_pylist()]
    return Tables({"all": latents_to_table(word_numbers(texts))})


@step
def trial(
    plans: Checkpoints,
    inputs: list[Tables],
    setup: Setup,
    seed: int,
    target_labels: Tables | None = None,
) -> tuple[Annotated[Tables, "predictions"], Annotated[dict[str, Any], "method_curves"]]:
    """One row and one seed, on every task. Only oracles and starred rows are given labels."""
    rows = stacked_latents([table for tables in inputs for table in tables.values()])
    predictions, curves = Tables(), {}
    for name, plan in plans.items():
        labels = labels_from_table(target_labels[name]) if target_labels else None
        columns, curves[name] = run_trial(Plan.from_checkpoint(plan), rows, setup, seed, labels)
        predictions[name] = pa.table(columns)
    return predictions, curves
