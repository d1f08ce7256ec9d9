import numpy as np

from sentishift.auto.adapting import Adapted, adapt
from sentishift.auto.situation import Handed, Rows, Situation
from sentishift.checkpoint import Checkpoint
from sentishift.config import MethodConfig
from sentishift.data.holdout import held_out
from sentishift.data.languages import Languages
from sentishift.data.overlap import comparable
from sentishift.data.records import Latents, Sources, Target
from sentishift.methods.contract import Labelled


def train(
    sources: Sources,
    source_latents: Latents,
    target: Target,
    target_latents: Latents,
    tokenizer: Checkpoint,
    config: MethodConfig,
    seed: int,
    handed: tuple[Sources, Latents] | None = None,
) -> Adapted:
    names, domains = np.unique(sources.domains, return_inverse=True)
    seen = Rows(target_latents[~target.held_out], target.seen_texts)
    situation = Situation(
        Labelled(source_latents, sources.labels, sources.classes, domains),
        names.tolist(),
        held_out(sources.texts, sources.labels),
        seen,
        Languages.of(sources.texts, seen.texts),
        tokenizer.settings.get("multilingual", False),
        seed,
        _placed(*handed, seen) if handed else None,
    )
    return adapt(situation, config)


def _placed(rows: Sources, latents: Latents, target: Rows) -> Handed:
    place_of = {key: place for place, key in enumerate(comparable(target.texts))}
    places = np.array([place_of.get(key, -1) for key in comparable(rows.texts)])
    return Handed(latents, rows.texts, rows.labels, places)
