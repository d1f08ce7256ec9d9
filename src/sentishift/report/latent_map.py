"""A sample of source and target rows in two dimensions, before and after the classifier."""

from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_svd

from sentishift.classifier import Array
from sentishift.committee import Committee
from sentishift.data.records import LatentRows, Sources, Target

ROWS_A_SIDE = 300


def latent_map(
    sources: Sources,
    source_latents: LatentRows,
    target: Target,
    target_latents: LatentRows,
    committee: Committee,
) -> dict[str, Any]:
    """Source rows come first, with their labels; the target's have their predictions."""
    random = np.random.default_rng(0)
    ours = random.permutation(len(sources.texts))[:ROWS_A_SIDE]
    theirs = random.permutation(np.flatnonzero(~target.held_out))[:ROWS_A_SIDE]
    parts = [source_latents[ours], target_latents[theirs]]
    latents = np.vstack(
        [part if isinstance(part, np.ndarray) else part.toarray() for part in parts]
    )
    texts = [sources.texts[row] for row in ours] + [target.texts[row] for row in theirs]
    logits = committee.logits(latents, texts)
    before = _main_axes(latents.astype(np.float64))
    after = _main_axes(logits)
    if len(committee.classes) == 2:
        score = logits[:, 1:] - logits[:, 1:].mean()
        unexplained = latents - latents.mean(axis=0) - score @ np.linalg.lstsq(score, latents)[0]
        after = np.column_stack([score, _main_axes(unexplained)[:, 0]])
    return {
        "source_rows": len(ours),
        "classes": [*sources.labels[ours].tolist(), *logits[len(ours) :].argmax(axis=1).tolist()],
        "before": before.round(4).tolist(),
        "after": after.round(4).tolist(),
    }


def _main_axes(rows: Array) -> Array:
    left, lengths, _ = randomized_svd(rows - rows.mean(axis=0), 2, random_state=0)
    return np.pad((left * lengths).astype(np.float64), ((0, 0), (0, 2 - len(lengths))))
