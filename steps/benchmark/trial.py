from typing import Annotated

import pyarrow as pa
from zenml import step

from materializers.checkpoints import Checkpoints
from materializers.latents import LatentFiles, Pending
from materializers.notes import Notes
from materializers.parquet import Tables
from sentishift.benchmark.study import texts_of, with_inputs
from sentishift.benchmark.suite import Setup
from sentishift.benchmark.text_cnn import word_numbers
from sentishift.benchmark.trial import run_trial
from sentishift.config.methods import MethodConfig
from sentishift.data.records import labels_from_table, latents_to_table
from sentishift.stages.train import train


@step
def number_words(corpus: Tables, other_texts: Tables) -> Annotated[LatentFiles, "word_numbers"]:
    """What TextCNN takes in place of latents."""
    numbers = LatentFiles()
    for group in corpus:
        table = latents_to_table(word_numbers(texts_of(group, [corpus, other_texts])))
        numbers[group] = Pending(iter([table]), None)
    return numbers


@step
def trial(
    plans: Checkpoints,
    inputs: list[LatentFiles],
    setup: Setup,
    seed: int,
    target_labels: Tables | None = None,
) -> tuple[Annotated[Tables, "predictions"], Annotated[Notes, "method_curves"]]:
    """One row and one seed, on every task. Only oracles and starred rows are given labels."""
    predictions, curves = Tables(), Notes()
    for name, plan, rows in with_inputs(plans, inputs):
        labels = labels_from_table(target_labels[name]) if target_labels else None
        columns, curves[name] = run_trial(plan, rows, setup, seed, labels)
        predictions[name] = pa.table(columns)
    return predictions, curves


@step
def auto_trial(
    plans: Checkpoints,
    inputs: list[LatentFiles],
    texts: list[Tables],
    tokenizers: Checkpoints,
    method: MethodConfig,
    seed: int,
) -> tuple[Annotated[Tables, "predictions"], Annotated[Notes, "method_curves"]]:
    """`mda_pipeline`'s own train stage, on every task."""
    predictions, curves = Tables(), Notes()
    for name, plan, rows in with_inputs(plans, inputs):
        sources, target = plan.records(texts_of(plan.group, texts))
        ours, theirs = rows[plan.source_rows], rows[plan.target_rows]
        adapted = train(sources, ours, target, theirs, tokenizers[plan.group], method, seed)
        predicted = adapted.committee.predict_proba(theirs, target.texts).argmax(axis=1)
        predictions[name], curves[name] = pa.table({"model": predicted}), adapted.curves
    return predictions, curves
