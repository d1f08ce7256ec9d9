"""`auto`'s decision: which candidates predict, and why."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from sentishift.auto.jury import Jury
from sentishift.auto.reading import Reading
from sentishift.auto.refining import refine
from sentishift.auto.self_training import on_latents, on_words
from sentishift.auto.situation import Situation
from sentishift.classifier import Array, Classifier
from sentishift.committee import Committee, Member
from sentishift.config.methods import MethodConfig
from sentishift.curves import Curves
from sentishift.methods import BASELINE
from sentishift.methods.loop import start
from sentishift.trust.calibration import calibrate

WEIGHTED = "weighted sources"
CANDIDATE_SAY = 0.5
WIDEST_USABLE_INTERVAL = 0.4


@dataclass(frozen=True, eq=False)
class Choice:
    committee: Committee
    belief: Array
    """Calibrated logits of the sample's rows, from heads that have not seen them."""
    reading: Reading
    name: str
    reason: str
    candidates: list[dict[str, Any]] = field(default_factory=list)
    curves: Curves = field(default_factory=dict)


def as_it_is(head: Classifier, reading: Reading, name: str, reason: str, **more: Any) -> Choice:
    """Only its confidence is adjusted, so it predicts what it would on its own."""
    logits = head.logits(reading.sample.latents)
    temperature = calibrate(logits, reading.posterior, with_offsets=False)
    both = _alike(logits, reading) * logits + reading.logits
    belief = calibrate(both, reading.posterior, guide=reading.logits)(both)
    committee = Committee.of(Member(head)).calibrated(temperature)
    return Choice(committee, belief, reading, name, reason, **more)


def choose(
    baseline: Classifier,
    reading: Reading,
    situation: Situation,
    by_source: Array,
    config: MethodConfig,
) -> Choice:
    sample = reading.sample
    pupils = {"words": on_words(sample)}
    if not sparse.issparse(sample.latents):
        pupils["latents"] = on_latents(np.asarray(sample.latents, dtype=np.float64))
    # Reverse validation needs a pupil that can read the sources' latents.
    jury = Jury(situation.judging, by_source, reading, pupils.get("latents", pupils["words"]))
    rivals, curves = _rivals(reading, situation, config)
    heads = {WEIGHTED: reading.head, BASELINE: baseline, **rivals}
    hearings = {name: jury.hear(head) for name, head in heads.items()}

    leader, why = WEIGHTED, "Counts the sources by their relevance."
    if jury.is_clearly_above(hearings[BASELINE].hits, hearings[WEIGHTED].hits):
        leader, why = BASELINE, "Best on held-out source rows."
        reading = Reading.of(baseline, situation, by_source, sample)
    rulings = {name: jury.ruling(each, hearings[leader]) for name, each in hearings.items()}
    rulings[leader] = (True, why)
    teachers = [
        Member(head, 1.0 if name == leader else _say(head, reading))
        for name, head in heads.items()
        if rulings[name][0]
    ]
    refined = refine(Committee.of(*teachers), reading.posterior, sample, pupils)
    record: list[dict[str, Any]] = [
        {"name": name, **jury.scores(hearings[name]), "used": used, "reason": reason}
        for name, (used, reason) in rulings.items()
    ] + refined.record

    evidence = [each["name"] for each in record if each["used"] and each["name"] != leader]
    if _shares_differ(reading, situation):
        evidence.append("correcting the class shares")
    if leader == WEIGHTED and jury.is_clearly_above(hearings[leader].hits, hearings[BASELINE].hits):
        evidence.insert(0, "weighting the sources")
    # Adapting leans on the shares, and a wrong guess at them does more harm than it could do good.
    is_blind = np.ptp(_intervals(reading), axis=1).max() > WIDEST_USABLE_INTERVAL
    if is_blind or not evidence:
        record = [each | {"used": each["name"] == BASELINE} for each in record]
        reason = (
            "The class shares are too unsure to adapt by."
            if is_blind
            else "Nothing showed evidence of a gain over it."
        )
        return as_it_is(baseline, reading, BASELINE, reason, candidates=record, curves=curves)
    name = " + ".join(each["name"] for each in record if each["used"])
    reason = f"The evidence favours {', '.join(evidence)}."
    return Choice(refined.committee, refined.unseen, reading, name, reason, record, curves)


def _rivals(
    reading: Reading, situation: Situation, config: MethodConfig
) -> tuple[dict[str, Classifier], Curves]:
    shares = dict(zip(situation.source.classes, reading.posterior.mean(axis=0), strict=True))
    wdirl = config.wdirl.model_copy(update={"shares": config.wdirl.shares or shares})
    target, heads = reading.sample.latents, {}
    curves: Curves = {}
    for name in config.auto.candidates:
        own = config.model_copy(update={"name": name, "steps": config.auto.steps, "wdirl": wdirl})
        learner = start(situation.problem(target, own)).fit()
        heads[name] = learner.classifier()
        curves |= {f"{name} {loss}": curve for loss, curve in learner.curves().items()}
    return heads, curves


def _intervals(reading: Reading) -> Array:
    return np.array([each.interval for each in reading.mixture.shares()])


def _shares_differ(reading: Reading, situation: Situation) -> bool:
    intervals = _intervals(reading)
    shares = situation.source.class_shares
    return bool(((shares < intervals[:, 0]) | (shares > intervals[:, 1])).any())


def _say(head: Classifier, reading: Reading) -> float:
    return CANDIDATE_SAY * _alike(head.logits(reading.sample.latents), reading)


def _alike(logits: Array, reading: Reading) -> float:
    """The factor that spreads `logits` as widely as the reading's."""
    return float(reading.logits.std() / (logits.std(axis=0).mean() or np.inf))
