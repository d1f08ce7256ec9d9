"""Self-training: what the target's own latents and words add to the heads from the sources."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from sentishift.auto.self_training import Pupil
from sentishift.auto.situation import Rows
from sentishift.classifier import Array
from sentishift.committee import Committee
from sentishift.trust.calibration import calibrate

SHARPENING = 3
# Words have their full say where texts have this many terms, and the teachers err this often.
TERMS_FOR_A_FULL_SAY, ERRORS_FOR_A_FULL_SAY = 100, 0.18
# A pupil that cannot foretell its teachers on rows that it has not seen has learnt only noise.
LEAST_CORRELATION, CORRELATION_FOR_A_FULL_SAY = 0.35, 0.7


@dataclass(frozen=True, eq=False)
class Refined:
    committee: Committee
    unseen: Array
    """Each row's logits, had it not been among the rows taught from."""
    record: list[dict[str, Any]]


def refine(
    teachers: Committee, posterior: Array, target: Rows, pupils: dict[str, Pupil]
) -> Refined:
    """The result's probabilities average back to `posterior`, and so to its class shares."""
    unseen = teachers.logits(target.latents, target.texts)
    guide = unseen - unseen.mean(axis=0)
    pseudo_labels = softmax(SHARPENING * np.log(np.maximum(posterior, 1e-12)), axis=1)
    # The pupil on the latents counts as much as the teachers; the words stand against both.
    says = {"latents": 1.0, "words": len(pupils) * _say_of_words(pupils["words"], posterior)}
    members, record = list(teachers.members), []
    for name, pupil in pupils.items():
        member, logits = pupil.taught(pseudo_labels, teachers.classes)
        spread = logits.std() or np.inf
        correlation = float((logits * guide).mean() / spread / (guide.std() or np.inf))
        trust = np.interp(correlation, [LEAST_CORRELATION, CORRELATION_FOR_A_FULL_SAY], [0, 1])
        if weight := float(says[name] * trust * guide.std() / spread):
            members.append(replace(member, weight=weight))
            unseen = unseen + weight * logits
        record.append(
            {
                "name": f"self-training on {name}",
                "correlation": correlation,
                "used": bool(weight),
                "reason": f"{'Foretells' if weight else 'Cannot foretell'} unseen rows.",
            }
        )
    calibration = calibrate(unseen, posterior, guide=guide)
    committee = Committee(members, teachers.offsets).calibrated(calibration)
    return Refined(committee, calibration(unseen), record)


def _say_of_words(pupil: Pupil, posterior: Array) -> float:
    terms, errors = (pupil.inputs != 0).sum() / len(posterior), 1 - posterior.max(axis=1).mean()
    return float(
        min(1, errors / ERRORS_FOR_A_FULL_SAY) * min(1, terms / TERMS_FOR_A_FULL_SAY) ** 0.5
    )
