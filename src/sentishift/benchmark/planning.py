"""Lays a table's tasks out over their encoders."""

from dataclasses import dataclass

import numpy as np

from sentishift.benchmark.study import Plan
from sentishift.benchmark.tasks import Tasks
from sentishift.config.fitting import Encoding, FitConfig
from sentishift.data.ingest import Task, make_tasks
from sentishift.data.records import Sources, Target
from sentishift.encoders import SPARSE_ENCODERS
from sentishift.stages.ingest import suited

SHARED = "shared"


@dataclass(frozen=True, eq=False)
class Layout:
    """One encoder, and the tasks that it serves."""

    group: str
    corpus: Sources
    """What the encoder learns from."""
    rest: Target
    """The texts that are only encoded."""
    plans: dict[str, Plan]
    tasks: dict[str, Task]


def lay_out(data: str, targets: list[str], encoding: Encoding, drop_overlap: bool) -> list[Layout]:
    """Frozen transformers and word vectors are shared, as they cost too much to repeat."""
    encoder = encoding.encoder
    catalogue, columns = Tasks(), FitConfig(encoder=encoder).columns
    tasks: dict[str, Task] = {}
    domain_of_text: dict[str, str] = {}
    for name in targets:
        sources, sheets = catalogue.of(data, name)
        made = make_tasks(sources, {name: sheets}, columns, drop_overlap)[name]
        task = tasks[name] = suited(made, encoding)
        domain_of_text |= dict.fromkeys(task.target.seen_texts, sheets.adaptation.name)
        domain_of_text |= zip(task.sources.texts, task.sources.domains, strict=True)
    if encoder.wanted_tuning or encoder.name in SPARSE_ENCODERS:
        return [_layout(name, task.sources, {name: task}) for name, task in tasks.items()]
    # One task's target is another's source, so a shared encoder gets no labels at all.
    texts = sorted(domain_of_text)
    withheld = np.zeros(len(texts), dtype=np.int64)
    domains, variant = [domain_of_text[text] for text in texts], task.sources.variant
    corpus = Sources(texts, withheld, domains, ["withheld"], variant=variant)
    return [_layout(SHARED, corpus, tasks)]


def _layout(group: str, corpus: Sources, tasks: dict[str, Task]) -> Layout:
    in_targets = {text for task in tasks.values() for text in task.target.texts}
    others = sorted(in_targets - set(corpus.texts))
    row_of = {text: row for row, text in enumerate(corpus.texts + others)}
    plans = {
        name: Plan(
            group,
            np.array([row_of[text] for text in task.sources.texts]),
            task.sources.labels,
            np.array(task.sources.domains),
            task.sources.classes,
            np.array([row_of[text] for text in task.target.texts]),
            task.target.held_out,
        )
        for name, task in tasks.items()
    }
    rest = Target(others, np.ones(len(others), dtype=bool), group)
    return Layout(group, corpus, rest, plans, tasks)
