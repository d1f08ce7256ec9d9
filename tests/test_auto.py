"""`auto` and its estimates, on latents whose true shares and accuracy are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from sentishift.auto.adapting import adapt
from sentishift.auto.self_training import on_latents, on_words
from sentishift.auto.situation import Handed, Rows, Situation
from sentishift.config.methods import MethodConfig
from sentishift.data.holdout import held_out
from sentishift.data.languages import Languages
from sentishift.methods.contract import Labelled
from sentishift.trust.calibration import calibrate
from sentishift.trust.later_files import worth_labelling

WIDTH = 12
ENGLISH = {"English": 1.0}


def domain(shares, rows, seed, topic=8, parting=1.6):
    """Class k stands out along axis k, and the topic along its own."""
    random = np.random.default_rng(seed)
    labels = random.choice(len(shares), rows, p=shares)
    latents = random.normal(size=(rows, WIDTH)) + parting * np.eye(WIDTH)[labels]
    return (latents + 3 * np.eye(WIDTH)[topic]).astype(np.float32), labels


def adapted(latents, count=2, texts=None, handed=None, sources=None, spoken=ENGLISH, **method):
    sources = sources or [domain([1 / count] * count, 1500, 100 + n, 8 + n) for n in range(2)]
    ours, labels = map(np.concatenate, zip(*sources, strict=True))
    situation = Situation(
        Labelled(ours, labels, list("abcde")[:count], np.arange(len(labels)) * 2 // len(labels)),
        ["near", "far"],
        np.arange(len(labels)) % 5 == 0,
        Rows(latents, texts or [""] * len(latents)),
        Languages(ENGLISH, spoken),
        False,
        0,
        handed,
    )
    settings = {"steps": 100, "auto": {"candidates": []}} | method
    result = adapt(situation, MethodConfig(**settings))
    probabilities = result.committee.predict_proba(latents, situation.target.texts)
    return result.assessment, probabilities


def accuracy(probabilities, labels):
    return np.mean(probabilities.argmax(axis=1) == labels)


@pytest.mark.parametrize("shares", [[0.1, 0.9], [0.85, 0.15], [0.7, 0.1, 0.2]])
def test_under_label_shift_it_gains_and_finds_shares_and_accuracy(shares):
    latents, labels = domain(shares, 1500, seed=1)
    found, ours = adapted(latents, len(shares))
    _, plain = adapted(latents, len(shares), name="source-only")
    assert accuracy(ours, labels) > accuracy(plain, labels) + 0.03
    assert "correcting the class shares" in found["reason"]

    true, counted = (np.bincount(each) / len(labels) for each in (labels, plain.argmax(axis=1)))
    error = np.abs(list(found["class_shares"].values()) - true).max()
    assert error < min(0.03, np.abs(counted - true).max() / 2)
    assert found["estimated_accuracy"] == pytest.approx(accuracy(ours, labels), abs=0.03)
    assert ours.max(axis=1).mean() == pytest.approx(accuracy(ours, labels), abs=0.03)


def test_intervals_cover_on_targets_of_200_rows_without_being_vacuous():
    covered, widths = [], []
    for seed, share in enumerate(np.linspace(0.1, 0.9, 12)):
        latents, labels = domain([share, 1 - share], 200, seed)
        found, ours = adapted(latents)
        for (low, high), truth in (
            (found["class_share_intervals"]["b"], labels.mean()),
            (found["estimated_accuracy_interval"], accuracy(ours, labels)),
        ):
            covered.append(low <= truth <= high)
            widths.append(high - low)
    assert np.mean(covered) >= 0.85
    assert np.mean(widths) < 0.15


def test_a_harder_target_gets_a_lower_estimate():
    easy, hard = (adapted(domain([0.5, 0.5], 2000, 1, parting=each)[0])[0] for each in (2.4, 1.0))
    assert easy["estimated_accuracy"] > hard["estimated_accuracy"] + 0.05


def test_the_nearer_source_counts_for_more():
    found, _ = adapted(domain([0.5, 0.5], 300, 1, topic=8)[0])
    assert found["sources"]["near"]["weight"] > 0.7 > 0.3 > found["sources"]["far"]["weight"]


def test_words_that_the_latents_miss_are_learnt_from_the_target():
    latents, labels = domain([0.5, 0.5], 1500, seed=1)
    random = np.random.default_rng(0)
    texts = [
        " ".join(f"w{word}" for word in random.choice(200, 40, replace=False) + 40 * label)
        for label in labels
    ]
    found, with_words = adapted(latents, texts=texts)
    assert "self-training on words" in found["chosen"]
    assert accuracy(with_words, labels) > accuracy(adapted(latents)[1], labels) + 0.04


def test_the_papers_methods_are_scored_as_candidates():
    found, _ = adapted(domain([0.3, 0.7], 300, 1)[0], auto={"steps": 20})
    scored = {each["name"] for each in found["candidates"] if "reverse_validation" in each}
    assert scored == {"weighted sources", "source-only", "c-cyclegan", "wdirl-cmd"}


def test_classes_that_no_line_parts_go_to_the_network():
    def ringed(seed, rows):
        latents = np.random.default_rng(seed).normal(size=(rows, WIDTH)).astype(np.float32)
        return latents, (np.abs(latents[:, 0] + 0.3) > 0.7).astype(np.int64)

    latents, labels = ringed(0, 500)
    sources = [ringed(1, 1500), ringed(2, 1500)]
    _, ours = adapted(latents, sources=sources, steps=500, learning_rate=0.03, weight_decay=0)
    assert accuracy(ours, labels) > 0.9


@pytest.mark.parametrize(
    ("rows", "scale", "spoken", "level"),
    [
        (500, 0.15, ENGLISH, "untrusted"),
        (500, 1, {"German": 1.0}, "untrusted"),
        (8, 1, ENGLISH, "caution"),
    ],
)
def test_a_far_or_tiny_target_falls_back_to_source_only(rows, scale, spoken, level):
    latents = scale * domain([0.2, 0.8], rows, 1)[0]
    found, ours = adapted(latents, spoken=spoken)
    assert (found["chosen"], found["verdict"]["level"]) == ("source-only", level)
    assert np.array_equal(ours, adapted(latents, spoken=spoken, name="source-only")[1])


def test_labels_of_doubtful_rows_improve_the_model_and_tighten_both_estimates_without_bias():
    latents, labels = domain([0.5, 0.5], 1500, seed=1)
    latents[:, 1] += 0.7  # A friendlier tone, which looks like a higher share.
    latents[:, 5] += 1.5 * labels  # A sign of the class that the sources lack.
    before, probabilities = adapted(latents)
    asked = worth_labelling(probabilities, [f"t{row}" for row in range(1500)], 150, seed=0)
    assert accuracy(probabilities[asked], labels[asked]) < accuracy(probabilities, labels) - 0.08

    after, better = adapted(
        latents, handed=Handed(latents[asked], [""] * 150, labels[asked], asked)
    )
    others = np.setdiff1d(np.arange(1500), asked)
    assert (
        accuracy(better[others], labels[others])
        > accuracy(probabilities[others], labels[others]) + 0.015
    )
    assert after["estimated_accuracy"] == pytest.approx(accuracy(better, labels), abs=0.05)
    errors = [abs(each["class_shares"]["b"] - labels.mean()) for each in (before, after)]
    assert errors[1] < errors[0] / 2
    assert np.ptp(after["class_share_intervals"]["b"]) < np.ptp(
        before["class_share_intervals"]["b"]
    )
    assert np.ptp(after["estimated_accuracy_interval"]) < np.ptp(
        before["estimated_accuracy_interval"]
    )


@pytest.mark.parametrize("flipped", [0.5, 1.0])
def test_labels_that_contradict_the_model_overrule_its_estimate(flipped):
    latents, labels = domain([0.5, 0.5], 600, seed=1, parting=2.5)
    labels ^= np.random.default_rng(0).random(600) < flipped
    handed = Handed(latents[:100], [""] * 100, labels[:100], np.arange(100))
    found, ours = adapted(latents, handed=handed)
    low, high = found["estimated_accuracy_interval"]
    assert low <= accuracy(ours, labels) <= high
    assert "contradict" in " ".join(found["verdict"]["reasons"])


@pytest.mark.parametrize("parting", [0, 0.4])
def test_sources_with_little_signal_are_not_adapted_by(parting):
    sources = [domain([0.5, 0.5], 1000, seed, parting=parting) for seed in (100, 101)]
    found, _ = adapted(domain([0.1, 0.9], 600, 1, parting=parting)[0], sources=sources)
    assert found["chosen"] == "source-only"
    assert found["verdict"]["level"] == ("caution" if parting else "untrusted")


def test_five_classes_get_a_sound_estimate():
    latents, labels = domain([0.1, 0.1, 0.2, 0.3, 0.3], 1000, seed=1, parting=2)
    found, ours = adapted(latents, 5)
    assert found["estimated_accuracy"] == pytest.approx(accuracy(ours, labels), abs=0.05)


def test_a_target_that_is_labelled_whole_has_exact_shares():
    latents, labels = domain([0.3, 0.7], 60, seed=1)
    found, _ = adapted(latents, handed=Handed(latents, [""] * 60, labels, np.arange(60)))
    assert found["class_share_intervals"]["b"] == pytest.approx([labels.mean()] * 2)


@pytest.mark.parametrize("kind", ["latents", "words"])
def test_a_pupils_logits_for_a_row_hardly_depend_on_that_rows_pseudo_label(kind):
    random = np.random.default_rng(0)
    latents = random.normal(size=(200, 300))
    texts = [" ".join(f"w{word}" for word in random.choice(500, 30)) for _ in latents]
    pupil = on_latents(latents) if kind == "latents" else on_words(Rows(latents, texts))
    noise = np.eye(2)[random.integers(2, size=200)]
    member, unseen = pupil.taught(noise, ["a", "b"])
    seen, unseen = (
        np.corrcoef(each[:, 1], noise[:, 1])[0, 1]
        for each in (member.logits(latents, texts), unseen)
    )
    assert seen > 0.5 > 0.2 > abs(unseen)


@given(st.floats(0.3, 3), st.floats(-1, 1))
def test_calibration_undoes_a_wrong_slope_and_offset(slope, offset):
    true = np.random.default_rng(0).normal(size=(2000, 3))
    wrong = slope * true + [offset, 0, 0]
    wanted = softmax(true, axis=1)
    assert softmax(calibrate(wrong, wanted)(wrong), axis=1) == pytest.approx(wanted, abs=0.01)


@given(st.integers(1, 300), st.integers(2, 4))
def test_held_out_rows_leave_every_class_and_take_a_text_with_its_repeats(count, classes):
    texts, labels = [f"text {row}" for row in range(count)], np.arange(count) % classes
    held = held_out(texts + [text.upper() for text in texts], np.tile(labels, 2))
    assert set(labels[~held[:count]]) == set(labels)
    assert held[:count].tolist() == held[count:].tolist()


def test_suggestions_are_distinct_texts_and_never_empty_ones():
    probabilities = np.array([[0.5, 0.5], [0.5, 0.5], [np.nan, np.nan], [1.0, 0.0]])
    assert sorted(worth_labelling(probabilities, ["a", "A!", "", "b"], 10, seed=0)) == [0, 3]
