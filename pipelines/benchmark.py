"""One table of a benchmark: `mda_pipeline`'s encoding once, then a step for each row and seed."""

from pathlib import Path
from typing import Any

from zenml import pipeline
from zenml.enums import ExecutionMode

from pipelines.caching import CodeKeys, uncached
from pipelines.encoding import wire_encoding
from sentishift.benchmark.suite import Table
from sentishift.methods import AUTO
from steps.benchmark.draw_latents import draw_latents
from steps.benchmark.lay_out import lay_out
from steps.benchmark.report import report, score_predictions, score_translations
from steps.benchmark.translate import read_pairs, translate
from steps.benchmark.trial import auto_trial, number_words, trial
from steps.check_registry import check_registry
from steps.locate_encoder import locate_encoder

SUITES_FOLDER = Path(__file__).parents[1] / "configs" / "benchmarks"


@pipeline(execution_mode=ExecutionMode.FAIL_FAST)
def benchmark_pipeline(table: Table) -> None:
    keys, checked = CodeKeys(), uncached(check_registry)()
    if table.data == "word-vectors":
        _wire_projections(keys, table, checked)
    else:
        _wire_classifiers(keys, table.with_schedules(), checked)


def _wire_classifiers(keys: CodeKeys, table: Table, checked: Any) -> None:
    groups = [
        uncached(lay_out)(table, targets, id=f"lay_out_{n}", after=checked)
        for n, targets in enumerate(table.shards)
    ]
    _, _, all_plans, all_labels, facts = map(list, zip(*groups, strict=True))
    revisions = uncached(locate_encoder)(table.choices, facts)
    seed, trials, drawn = table.seeds[0], [], None
    for n, (corpus, other_texts, plans, labels, _) in enumerate(groups):
        encoded = wire_encoding(keys, table, seed, corpus, other_texts, revisions, n)
        inputs = {"head": [encoded.source_latents, encoded.target_latents]}
        if any(row.network == "text-cnn" for row in table.rows):
            numbers = keys.cached(number_words)(corpus, other_texts, id=f"number_words_{n}")
            inputs["text-cnn"] = [numbers]
        for row, own_seed in table.trials:
            name = f"trial_{n}_row_{table.rows.index(row)}_seed_{own_seed}"
            if row.method.name == AUTO:
                step, texts = keys.cached(auto_trial, *row.method.plugins), [corpus, other_texts]
                arguments = [
                    inputs["head"],
                    texts,
                    encoded.for_training(row.method),
                    row.method,
                    own_seed,
                ]
            else:
                step = keys.cached(trial, *row.method.plugins)
                known = labels if row.trains_on_target_labels else None
                arguments = [inputs[row.network], row.setup, own_seed, known]
            trials.append(step(plans, *arguments, id=name))
        if n == 0 and {"stages", "tsne"} & set(table.figures):
            method = table.row(table.headline).method
            drawn = keys.cached(draw_latents)(plans, inputs["head"], method, seed)
    predictions, curves = map(list, zip(*trials, strict=True))
    results = uncached(score_predictions)(
        table, all_plans, all_labels, predictions, curves, id="score"
    )
    uncached(report)(table, results, facts, curves[: len(table.rows)], drawn)


def _wire_projections(keys: CodeKeys, table: Table, checked: Any) -> None:
    pairs = uncached(read_pairs)(table.targets, after=checked)
    hits = [
        keys.cached(translate)(
            pairs, row.projection, seed, id=f"translate_{table.rows.index(row)}_seed_{seed}"
        )
        for row, seed in table.trials
    ]
    uncached(report)(table, uncached(score_translations)(table, hits, id="score"), [], [])
