from typing import Annotated, Any

import pyarrow as pa
from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.parquet import Tables
from sentishift.benchmark.study import with_inputs
from sentishift.benchmark.suite import Setup
from sentishift.benchmark.text_cnn import word_numbers
from sentishift.benchmark.trial import run_trial
from sentishift.data.records import labels_from_table, latents_to_table


@step
def number_words(corpus: Tables, other_texts: Tables) -> Annotated[Tables, "word_numbers"]:
    """What TextCNN takes in place of latents."""
    numbers = Tables()
    for group in corpus:
        parts = [tables[group]["text"] for tables in (corpus, other_texts) if group in tables]
        texts = [text for part in parts for text in part.to_pylist()]
        numbers[group] = latents_to_table(word_numbers(texts))
    return numbers


@step
def trial(
    plans: Checkpoints,
    inputs: list[Tables],
    setup: Setup,
    seed: int,
    target_labels: Tables | None = None,
) -> tuple[Annotated[Tables, "predictions"], Annotated[dict[str, Any], "method_curves"]]:
    """One row and one seed, on every task. Only oracles and starred rows are given labels."""
    predictions, curves = Tables(), {}
    for name, plan, rows in with_inputs(plans, inputs):
        labels = labels_from_table(target_labels[name]) if target_labels else None
        columns, curves[name] = run_trial(plan, rows, setup, seed, labels)
        predictions[name] = pa.table(columns)
    return predictions, curves
