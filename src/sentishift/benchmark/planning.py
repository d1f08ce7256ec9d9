"""Lays a table's tasks out over one encoder, so that each distinct text is encoded once."""

from dataclasses import dataclass

import numpy as np

from sentishift.benchmark.study import Plan
from sentishift.benchmark.tasks import Tasks
from sentishift.config import EncoderConfig, FitConfig
from sentishift.data.ingest import Task, make_tasks
from sentishift.data.records import Sources, Target

GROUP = "study"


@dataclass(frozen=True, eq=False)
class Layout:
    corpus: Sources
    """What the encoder learns from."""
    rest: Target
    """The texts that are only encoded."""
    plans: dict[str, Plan]
    tasks: dict[str, Task]


def lay_out(data: str, targets: list[str], encoder: EncoderConfig, drop_overlap: bool) -> Layout:
    catalogue, columns = Tasks(), FitConfig(encoder=encoder).columns
    tasks: dict[str, Task] = {}
    domain_of_text: dict[str, str] = {}
    for name in targets:
        sources, sheets = catalogue.of(data, name)
        task = tasks[name] = make_tasks(sources, {name: sheets}, columns, drop_overlap)[name]
        domain_of_text |= dict.fromkeys(task.target.seen_texts, sheets.adaptation.name)
        domain_of_text |= zip(task.sources.texts, task.sources.domains, strict=True)
    if encoder.wanted_tuning:
        (corpus,) = (task.sources for task in tasks.values())
    else:
        # One task's target is another's source, so a shared encoder gets no labels at all.
        texts = sorted(domain_of_text)
        withheld = np.zeros(len(texts), dtype=np.int64)
        corpus = Sources(texts, withheld, [domain_of_text[text] for text in texts], ["withheld"])
    others = sorted(
        {text for task in tasks.values() for text in task.target.texts} - {*corpus.texts}
    )
    row_of = {text: row for row, text in enumerate(corpus.texts + others)}
    plans = {
        name: Plan(
            np.array([row_of[text] for text in task.sources.texts]),
            task.sources.labels,
            np.array(task.sources.domains),
            task.sources.classes,
            np.array([row_of[text] for text in task.target.texts]),
            task.target.held_out,
        )
        for name, task in tasks.items()
    }
    return Layout(corpus, Target(others, np.ones(len(others), dtype=bool), GROUP), plans, tasks)
