import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from sentishift.config.fitting import Encoding, FitConfig
from sentishift.data.handed import handed_rows
from sentishift.data.ingest import TargetSheets, Task, make_tasks
from sentishift.data.languages import Languages
from sentishift.data.overlap import text_keys
from sentishift.data.records import MULTILINGUAL, Sources
from sentishift.data.sampling import stable_sample
from sentishift.data.sheet import Sheet
from sentishift.encoders import encoder_kind
from sentishift.errors import SentishiftError


def ingest(
    sources: Sequence[Sheet],
    targets: Mapping[str, TargetSheets],
    config: FitConfig,
    handed: Sequence[Sheet] = (),
    own: Collection[str] | None = None,
    reference: Sequence[Sheet] = (),
) -> dict[str, Task]:
    """The tasks of the `own` targets, or of all."""
    columns = config.columns
    chosen = {name: each for name, each in targets.items() if own is None or name in own}
    tasks = make_tasks(sources, chosen, columns)
    tasks = {name: suited(task, config) for name, task in tasks.items()}
    for name, rows in _labelled_rows(reference, targets, tasks, config, False).items():
        tasks[name] = _with_reference(tasks[name], rows, reference[0].origin)
    if config.encoder.reads_words:
        domains = [part.name for sheet in sources for part in sheet.split(config.domain_column)]
        config.encoder.vectors.check_domains([*domains, *targets])
        tasks = {name: _with_target_text(name, task) for name, task in tasks.items()}
    for name, rows in _labelled_rows(handed, targets, tasks, config, True).items():
        tasks[name] = _with_handed(tasks[name], rows)
    return tasks


def _labelled_rows(
    sheets: Sequence[Sheet],
    targets: Mapping[str, TargetSheets],
    tasks: dict[str, Task],
    config: FitConfig,
    strict: bool,
) -> dict[str, Sources]:
    if not sheets or not tasks:
        return {}
    columns, classes = config.columns, next(iter(tasks.values())).sources.classes
    texts = {
        name: [text for s in each.sheets for text in s.column("text", columns.text_column)]
        for name, each in targets.items()
    }
    found = handed_rows(sheets, texts, classes, columns, strict)
    return {name: rows for name, rows in found.items() if name in tasks}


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
    sources = sources.where(stable_sample(sources, budget))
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


def borrowing(name: str, task: Task, lender: str) -> Task:
    """Each target has a champion of its own, so none shares an encoder."""
    sources, target = (
        replace(task.sources, lender=lender),
        replace(task.target, group=f"{name}.own"),
    )
    return replace(task, sources=sources, target=target)


def _with_reference(task: Task, rows: Sources, origin: str) -> Task:
    """Not even their text is adapted to."""
    is_judged = np.isin(text_keys(task.target.texts), text_keys(rows.texts))
    target = replace(task.target, held_out=task.target.held_out | is_judged)
    if target.held_out.all():
        raise SentishiftError(
            f"{origin}: holds every row of the target, so none is left to adapt to. Keep a part "
            "of them as the reference."
        )
    facts = task.facts | {"held_out_sha256": hashlib.sha256(target.held_out.tobytes()).hexdigest()}
    return replace(
        task, target=target, reference=rows, facts=facts if is_judged.any() else task.facts
    )


def _with_handed(task: Task, rows: Sources) -> Task:
    """Rows that are learnt from must not count towards the measured accuracy."""
    is_learnt = np.isin(text_keys(task.target.texts), text_keys(rows.texts))
    labels = [
        None if learnt else label
        for learnt, label in zip(is_learnt, task.target_labels, strict=True)
    ]
    facts = task.facts | {
        "target_labels_handed_over": len(rows.texts),
        "handed_sha256": rows.sha256,
    }
    return replace(task, handed=rows, target_labels=labels, facts=facts)
