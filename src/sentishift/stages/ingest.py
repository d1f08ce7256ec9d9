from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from sentishift.config import Encoding, FitConfig
from sentishift.data.handed import handed_rows
from sentishift.data.ingest import TargetSheets, Task, make_tasks
from sentishift.data.languages import Languages
from sentishift.data.overlap import comparable
from sentishift.data.records import MULTILINGUAL
from sentishift.data.sampling import rows_within_budget
from sentishift.data.sheet import Sheet
from sentishift.encoders import encoder_kind


def ingest(
    sources: Sequence[Sheet],
    targets: Mapping[str, TargetSheets],
    config: FitConfig,
    handed: Sequence[Sheet] = (),
    own: Collection[str] | None = None,
) -> dict[str, Task]:
    """The tasks of the `own` targets, or of all."""
    columns = config.columns
    chosen = {name: each for name, each in targets.items() if own is None or name in own}
    tasks = make_tasks(sources, chosen, columns)
    tasks = {name: suited(task, config) for name, task in tasks.items()}
    if config.encoder.reads_words:
        domains = [part.name for sheet in sources for part in sheet.split(config.domain_column)]
        config.encoder.vectors.check_domains([*domains, *targets])
        tasks = {name: _with_target_text(name, task) for name, task in tasks.items()}
    if handed and tasks:
        texts = {
            name: [text for s in each.sheets for text in s.column("text", columns.text_column)]
            for name, each in targets.items()
        }
        classes = next(iter(tasks.values())).sources.classes
        for name, rows in handed_rows(handed, texts, classes, columns).items():
            if name in tasks:
                tasks[name] = _unscored(replace(tasks[name], handed=rows), rows.texts)
    return tasks


def suited(task: Task, encoding: Encoding) -> Task:
    """Picks the encoder by the languages, and keeps the sources within its budget."""
    sources, target = task.sources, task.target
    if (
        encoding.multilingual_encoder
        and not Languages.of(sources.texts, target.seen_texts).are_english
    ):
        sources = replace(sources, variant=MULTILINGUAL)
        target = replace(target, group=f"{target.group}-{MULTILINGUAL}")
    chosen, count = encoding.encoders[sources.variant], len(sources.texts)
    budget = chosen.source_rows if encoder_kind(chosen.name) == "transformer" else None
    if budget and count > budget:
        drawn = rows_within_budget(sources.domains, budget, np.random.default_rng(0))
        one_of_each_class = np.unique(sources.labels, return_index=True)[1]
        sources = sources.where(np.isin(np.arange(count), [*drawn, *one_of_each_class]))
    facts = task.facts | {
        "encoder_variant": sources.variant,
        "source_rows": len(sources.texts),
        "source_rows_over_budget": count - len(sources.texts),
        "target_labels_handed_over": 0,
    }
    return replace(task, sources=sources, target=target, facts=facts)


def _with_target_text(name: str, task: Task) -> Task:
    """For an encoder that learns from the target's text too, and so serves that target alone."""
    sources = replace(task.sources, unlabelled={name: task.target.seen_texts})
    return replace(task, sources=sources, target=replace(task.target, group=name))


def _unscored(task: Task, learnt: list[str]) -> Task:
    """Rows that are learnt from must not count towards the measured accuracy."""
    keys = set(comparable(learnt))
    labels = [
        None if key in keys else label
        for key, label in zip(comparable(task.target.texts), task.target_labels, strict=True)
    ]
    facts = task.facts | {"target_labels_handed_over": len(learnt)}
    return replace(task, target_labels=labels, facts=facts)
