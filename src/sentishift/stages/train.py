from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sentishift.auto.adapting import Adapted, adapt
from sentishift.auto.distilling import distil
from sentishift.auto.situation import Handed, Rows, Situation
from sentishift.checkpoint import Checkpoint
from sentishift.config.methods import MethodConfig
from sentishift.data.holdout import held_out
from sentishift.data.languages import Languages
from sentishift.data.overlap import text_keys
from sentishift.data.records import LatentRows, Latents, Sources, Target
from sentishift.data.sampling import stable_sample
from sentishift.encoders import SPARSE_ENCODERS
from sentishift.methods.contract import Labelled
from sentishift.trust import verdict

# Bounds the memory. More would change no head, and move a class share by a tenth of a point.
MOST_ROWS = 100_000


def train(
    sources: Sources,
    source_latents: LatentRows,
    target: Target,
    target_latents: LatentRows,
    tokenizer: Checkpoint,
    config: MethodConfig,
    seed: int,
    handed: tuple[Sources, Latents] | None = None,
) -> Adapted:
    """For a student, `tokenizer` must be the whole encoder."""
    is_sparse = tokenizer.settings["kind"] in SPARSE_ENCODERS
    kept = stable_sample(sources, None if is_sparse else MOST_ROWS)
    sources, rows = sources.where(kept), _seen_rows(target, seed)
    names, domains = np.unique(sources.domains, return_inverse=True)
    seen = Rows(target_latents[rows], [target.texts[row] for row in rows])
    is_held_out = held_out(sources.texts, sources.labels)
    situation = Situation(
        Labelled(source_latents[np.flatnonzero(kept)], sources.labels, sources.classes, domains),
        names.tolist(),
        is_held_out,
        seen,
        Languages.of(sources.texts, seen.texts),
        tokenizer.settings.get("multilingual", False),
        seed,
        _placed(*handed, seen) if handed else None,
    )
    adapted = adapt(situation, config)
    if config.student_loss:
        ours = Rows(situation.source.latents, sources.texts).take(np.flatnonzero(~is_held_out))
        adapted = _with_student(adapted, tokenizer, seen, ours, config.student_loss, seed)
    return replace(adapted, assessment=adapted.assessment | {"rows": int((~target.held_out).sum())})


def _with_student(
    adapted: Adapted, encoder: Checkpoint, target: Rows, sources: Rows, loss: float, seed: int
) -> Adapted:
    if not (made := distil(adapted.committee, encoder, target, sources, loss, seed)):
        return adapted
    found = adapted.assessment
    low, high = found["estimated_accuracy_interval"]
    accuracy = max(found["estimated_accuracy"] - made.loss, 0)
    lowered = {
        "estimated_accuracy": accuracy,
        "verdict": verdict.amended(found["verdict"], verdict.about_accuracy(accuracy)),
        "estimated_accuracy_interval": [max(low - made.loss, 0), high],
        "student": {"answers": made.answers, "expected_loss": made.loss},
    }
    committee = replace(adapted.committee, student=made.student)
    return replace(adapted, committee=committee, assessment=found | lowered)


def _seen_rows(target: Target, seed: int) -> NDArray[np.int64]:
    rows = np.flatnonzero(~target.held_out)
    return np.sort(np.random.default_rng(seed).permutation(rows)[:MOST_ROWS])


def _placed(rows: Sources, latents: Latents, target: Rows) -> Handed:
    place_of = {key: place for place, key in enumerate(text_keys(target.texts))}
    places = np.array([place_of.get(key, -1) for key in text_keys(rows.texts)])
    return Handed(latents, rows.texts, rows.labels, places)
