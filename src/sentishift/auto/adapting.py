"""From latents to a calibrated classifier, with estimates of how far to trust it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sentishift.auto.choosing import Choice, as_it_is, choose
from sentishift.auto.reading import Reading
from sentishift.auto.relevance import source_weights, weighted_head
from sentishift.auto.situation import Situation
from sentishift.auto.teaching import taught
from sentishift.checkpoint import Checkpoint
from sentishift.classifier import Array
from sentishift.committee import Committee
from sentishift.config import MethodConfig
from sentishift.curves import Curves
from sentishift.methods import AUTO, BASELINE
from sentishift.methods.loop import start
from sentishift.trust.accuracy import Belief, checked, estimate_accuracy
from sentishift.trust.calibration import Calibration
from sentishift.trust.gauge import Gauge
from sentishift.trust.mixture import Known, Mixture
from sentishift.trust.survey import distance_concerns, survey
from sentishift.trust.verdict import UNTRUSTED

ROWS_ADAPTED_TO, FEWEST_ROWS = 20_000, 30
# A new domain has surprises that its scores do not show, so all confidence is turned down.
HUMILITY = 0.9


@dataclass(frozen=True, eq=False)
class Adapted:
    committee: Committee
    gauge: Gauge
    assessment: dict[str, Any]
    curves: Curves

    def to_checkpoint(self) -> Checkpoint:
        own = self.committee.to_checkpoint()
        whole = Checkpoint(own.settings | {"assessment": self.assessment}, own.tensors)
        return whole.with_part("gauge", self.gauge.to_checkpoint())


def adapt(situation: Situation, config: MethodConfig) -> Adapted:
    random, target = np.random.default_rng(situation.seed), situation.target
    sample = target.take(np.sort(random.permutation(len(target))[:ROWS_ADAPTED_TO]))
    by_source = source_weights(situation.source, sample.latents, random)
    head = weighted_head(situation.training, by_source)
    choice = _run_method(
        Reading.of(head, situation, by_source, sample), situation, by_source, config
    )

    humility = Calibration(HUMILITY, np.zeros(len(head.classes)))
    committee, believed = choice.committee.calibrated(humility), humility(choice.belief)
    if handed := situation.handed:
        committee, unseen = taught(committee, handed, sample.latents)
        believed = believed + committee.members[-1].logits(sample.latents, sample.texts)
    belief = Belief(believed, committee.logits(sample.latents, sample.texts).argmax(axis=1))
    mixture = choice.reading.mixture
    accuracy = estimate_accuracy(belief, mixture, choice.reading.scores, len(target))
    gauge = mixture.gauge
    if handed:
        accuracy = checked(accuracy, belief, unseen, handed.labels)
        known = Known(gauge.scores(handed.latents), handed.labels, handed.places)
        mixture = Mixture(gauge, mixture.scores, known)
        gauge = mixture.informed_gauge()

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
        "labels_handed_over": len(handed) if handed else 0,
    }
    return Adapted(committee, gauge, assessment, choice.curves)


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
        choice = as_it_is(head, reading, BASELINE, "The target is too far off to adapt to.")
    elif len(reading.sample) < FEWEST_ROWS:
        choice = as_it_is(head, reading, BASELINE, "The target has too few rows to adapt to.")
    else:
        choice = choose(head, reading, situation, by_source, config)
    return replace(choice, curves=learner.curves() | choice.curves)
