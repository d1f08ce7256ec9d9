"""Whether a challenger may take the champion's place."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sentishift.classifier import Array
from sentishift.data.records import Sources
from sentishift.model import Model
from sentishift.promotion.evidence import HELD_OUT, LEARNT, SOURCE, TARGET, Evidence, labelled_rows
from sentishift.trust.calibration import calibrate
from sentishift.trust.estimate import Z_90
from sentishift.trust.verdict import UNTRUSTED

FEWEST_ROWS = 20
WIDEST_NOISE = 0.05
# Of the champion's usual skill, which is 0 for a guess and 1 for no error.
LEAST_SKILL_KEPT, CONTRADICTION, HARDLY_ANY_SKILL = 0.5, -0.1, 0.3
DISAGREEMENT_ALWAYS_ALLOWED = 0.25


@dataclass(frozen=True)
class Ruling:
    promotes: bool
    reason: str


@dataclass(frozen=True, eq=False)
class Contender:
    model: Model
    evidence: Evidence

    @property
    def found(self) -> dict[str, Any]:
        return self.model.assessment or {}

    @property
    def is_trusted(self) -> bool:
        return bool(self.found["verdict"]["level"] != UNTRUSTED)

    @cached_property
    def _answers(self) -> dict[int, Any]:
        rows = self.evidence.rows.dropna(subset="probabilities")
        return dict(zip(rows["key"], rows["probabilities"], strict=True))

    def probabilities(self, rows: pd.DataFrame) -> Array:
        new = rows[~rows["key"].isin(self._answers)]
        self._answers.update(zip(new["key"], self.model.predict_proba(new["text"]), strict=True))
        return np.array([self._answers[key] for key in rows["key"]])

    def hits(self, rows: pd.DataFrame, levelled: bool) -> Array:
        """A model is set for its target's class shares; `levelled` sets it for equal ones."""
        truth = rows["label"].to_numpy(object)[:, None] == self.model.classes_
        logits = np.log(np.maximum(self.probabilities(rows), 1e-12))
        if levelled:
            logits -= logits.mean(axis=1, keepdims=True)
            logits = calibrate(logits, truth * 1.0, _even_weights(rows))(logits)
        return np.asarray(truth[np.arange(len(rows)), logits.argmax(axis=1)], dtype=np.float64)

    def decisiveness(self, rows: pd.DataFrame) -> float:
        return float(self.probabilities(rows).std(axis=0).mean())

    @cached_property
    def usual_skill(self) -> float | None:
        return self.skill(self.evidence.part(HELD_OUT))

    def skill(self, rows: pd.DataFrame) -> float | None:
        """How well its scores order the rows by their labels (Somers' D), if they can show it."""
        truth = rows["label"].to_numpy(object)[:, None] == self.model.classes_
        own = truth.sum(axis=0)
        pairs = own * (len(rows) - own)
        if len(rows) < FEWEST_ROWS or pairs.sum() < len(rows) ** 2 / 20:
            return None
        ranks = pd.DataFrame(self.probabilities(rows)).rank().to_numpy()
        ordered = (ranks * truth).sum(axis=0) - own * (own + 1) / 2
        return float(2 * ordered.sum() / pairs.sum() - 1)


def judge(
    challenger: Contender, champion: Contender, reference: Sources | None, margin: float
) -> Ruling:
    if challenger.model.classes_.tolist() != champion.model.classes_.tolist():
        return Ruling(False, "Its classes are not the champion's, which services may depend on.")
    is_void = champion.usual_skill is not None and champion.usual_skill < HARDLY_ANY_SKILL
    if is_void and not reference and challenger.is_trusted and not champion.is_trusted:
        return Ruling(
            True, "The champion is untrusted, and hardly beats a guess on its own labels."
        )
    rows = labelled_rows(reference) if reference else champion.evidence.part(HELD_OUT)
    for each in (challenger, champion):
        rows = rows[~rows["key"].isin(each.evidence.part(LEARNT)["key"])]
    kind = "reference rows" if reference else "held-out source rows"
    if len(rows) < FEWEST_ROWS:
        return Ruling(
            False,
            f"Only {len(rows)} {kind} are new to both it and the champion, and it takes "
            f"{FEWEST_ROWS} to compare them. Hand some over with --reference.",
        )
    weights = np.full(len(rows), 1 / len(rows)) if reference else _even_weights(rows)
    ours, theirs = (each.hits(rows, levelled=not reference) for each in (challenger, champion))
    lead = weights @ (ours - theirs)
    noise = Z_90 * float(np.linalg.norm(weights * (ours - theirs - lead)))
    allowed = max(margin, min(noise, WIDEST_NOISE))
    scores = (
        f"It scores {weights @ ours:.1%} against the champion's {weights @ theirs:.1%} on "
        f"{len(rows):,} {kind}, and may lose {100 * allowed:.1f} points."
    )
    if reference and lead > noise:  # The target's own labels overrule guesses at them.
        return Ruling(True, scores)
    doubt = _about_sources(challenger, champion) or _about_target(challenger, champion)
    promotes = not doubt and bool(lead >= -allowed - 1e-9)
    return Ruling(promotes, f"{scores} {doubt}" if doubt else scores)


def _about_sources(challenger: Contender, champion: Contender) -> str | None:
    """Sound sources can carry a spoilt one through the comparison, so each is looked at alone."""
    usual, before = (
        champion.usual_skill,
        dict(iter(champion.evidence.part(SOURCE).groupby("source"))),
    )
    for name, rows in challenger.evidence.part(SOURCE).groupby("source"):
        skill, earlier = champion.skill(rows), name in before and champion.skill(before[name])
        if skill is None or usual is None or usual < HARDLY_ANY_SKILL:
            continue
        expected = min(usual, earlier or usual)
        least = expected - (1 - LEAST_SKILL_KEPT) * max(expected, HARDLY_ANY_SKILL)
        if skill < least and (name in before or not _is_beyond(champion, challenger, rows, least)):
            return (
                f"The labels of the source '{name}' hardly agree with the champion ({skill:.2f}, "
                f"where {expected:.2f} is usual). Check that they are not flipped or shuffled."
            )
    return None


def _is_beyond(
    champion: Contender, challenger: Contender, rows: pd.DataFrame, least: float
) -> bool:
    """A new source may be sound and yet unreadable to the champion, as in another language."""
    usual = champion.decisiveness(champion.evidence.part(HELD_OUT))
    is_read = champion.decisiveness(rows) > LEAST_SKILL_KEPT * usual
    if is_read and (champion.skill(rows) or 0) < CONTRADICTION:
        return False
    own = challenger.evidence.part(HELD_OUT)
    skill = challenger.skill(own[own["source"].isin(rows["source"])])
    return not is_read if skill is None else skill > least


def _about_target(challenger: Contender, champion: Contender) -> str | None:
    """The checks that need no label."""
    if champion.is_trusted and not challenger.is_trusted:
        return f"It is not to be trusted. {challenger.found['verdict']['reasons'][0]}"
    (low, high), (least, _) = (
        each.found["estimated_accuracy_interval"] for each in (challenger, champion)
    )
    if high < least:
        return f"Its estimated accuracy is at most {high:.1%}; the champion's was over {least:.1%}."
    rows = challenger.evidence.part(TARGET)
    ours, theirs = (each.probabilities(rows).argmax(axis=1) for each in (challenger, champion))
    if (differing := np.mean(ours != theirs)) > max(DISAGREEMENT_ALWAYS_ALLOWED, 2 - low - least):
        return (
            f"The two disagree on {differing:.0%} of the target, which is more than their "
            "estimated errors allow."
        )
    return None


def _even_weights(rows: pd.DataFrame) -> Array:
    weights = 1 / rows.groupby("label")["label"].transform("size").to_numpy()
    return np.asarray(weights / weights.sum())
