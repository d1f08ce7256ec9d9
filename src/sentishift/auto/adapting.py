"""From latents to a calibrated classifier, with estimates of how far to trust it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sentishift.auto.choosing import Choice, as_it_is, choose
from sentishift.auto.reading import Reading
from sentishift.auto.relevance import source_weights, weighted_head
from sentishift.auto.situation import Handed, Situation
from sentishift.auto.teaching import correction
from sentishift.checkpoint import Checkpoint
from sentishift.classifier import Array
from sentishift.committee import Committee, Member
from sentishift.config.methods import MethodConfig
from sentishift.curves import Curves
from sentishift.methods import AUTO, BASELINE
from sentishift.methods.loop import start
from sentishift.trust.accuracy import estimate_accuracy, humility
from sentishift.trust.calibration import calibrate
from sentishift.trust.drift import Profile
from sentishift.trust.gauge import Gauge
from sentishift.trust.mixture import Known
from sentishift.trust.survey import distance_concerns, survey
from sentishift.trust.verdict import UNTRUSTED

ROWS_ADAPTED_TO, FEWEST_ROWS = 20_000, 30


@dataclass(frozen=True, eq=False)
class Adapted:
    committee: Committee
    gauge: Gauge
    assessment: dict[str, Any]
    curves: Curves
    profile: Profile

    def to_checkpoint(self) -> Checkpoint:
        own = self.committee.to_checkpoint()
        whole = Checkpoint(own.settings | {"assessment": self.assessment}, own.tensors)
        whole = whole.with_part("gauge", self.gauge.to_checkpoint())
        return whole.with_part("profile", self.profile.to_checkpoint())


def adapt(situation: Situation, config: MethodConfig) -> Adapted:
    random, target = np.random.default_rng(situation.seed), situation.target
    sample = target.take(np.sort(random.permutation(len(target))[:ROWS_ADAPTED_TO]))
    by_source = source_weights(situation.source, sample.latents, random)
    head = weighted_head(situation.training, by_source)
    choice = _run_method(
        Reading.of(head, situation, by_source, sample), situation, by_source, config
    )
    if situation.handed:
        choice = _taught(choice, situation.handed)

    mixture = choice.reading.mixture
    committee = choice.committee.calibrated(humility(mixture))
    predicted = committee.logits(sample.latents, sample.texts).argmax(axis=1)
    accuracy = estimate_accuracy(predicted, choice.belief, mixture, choice.reading.scores)
    counts = np.bincount(situation.source.domains)
    assessment = {
        **survey(mixture, situation.languages, situation.is_multilingual, accuracy),
        "chosen": choice.name,
        "reason": choice.reason,
        "candidates": choice.candidates,
        "sources": {
            name: {"rows": int(count), "weight": float(weight)}
            for name, count, weight in zip(situation.domain_names, counts, by_source, strict=True)
        },
        "languages": vars(situation.languages),
        "labels_handed_over": len(situation.handed or ()),
    }
    gauge = mixture.informed_gauge() if situation.handed else mixture.gauge
    return Adapted(committee, gauge, assessment, choice.curves, Profile.of(sample.texts))


def _taught(choice: Choice, handed: Handed) -> Choice:
    """The estimates take the labels in through the gauge, whose head never learns from them."""
    reading, sample = choice.reading, choice.reading.sample
    known = Known(reading.mixture.gauge.scores(handed.latents), handed.labels, handed.places)
    reading = replace(reading, mixture=replace(reading.mixture, known=known))
    head = correction(choice.committee, handed, sample)
    belief = choice.belief + head.logits(sample.latents)
    calibration = calibrate(belief, reading.posterior, guide=reading.logits)
    committee = replace(choice.committee, members=[*choice.committee.members, Member(head)])
    return replace(
        choice,
        committee=committee.calibrated(calibration),
        belief=calibration(belief),
        reading=reading,
        name=f"{choice.name} + your labels",
    )


def _run_method(
    reading: Reading, situation: Situation, by_source: Array, config: MethodConfig
) -> Choice:
    is_auto = config.name == AUTO
    own = config.model_copy(update={"name": BASELINE}) if is_auto else config
    target = situation.target.latents
    learner = start(situation.problem(target, own)).fit()
    head = learner.classifier()
    concerns = distance_concerns(reading.mixture, situation.languages, situation.is_multilingual)
    if not is_auto:
        choice = as_it_is(head, reading, own.name, "It was asked for.")
    elif any(each.level == UNTRUSTED for each in concerns):
        choice = as_it_is(head, reading, BASELINE, "There is too little to go on to adapt.")
    elif len(reading.sample) < FEWEST_ROWS:
        choice = as_it_is(head, reading, BASELINE, "The target has too few rows to adapt to.")
    else:
        choice = choose(head, reading, situation, by_source, config)
    return replace(choice, curves=learner.curves() | choice.curves)
