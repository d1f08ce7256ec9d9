"""The fast preset's student."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from support import QUICK, reviews

import sentishift
from sentishift.auto.distilling import _threshold
from sentishift.encoders.transformer import TransformerEncoder
from sentishift.trust import verdict


def fit(encoder, target):
    method = QUICK | {"student_loss": 0.01}
    tuned = {"name": encoder, "tuning": {"learning_rate": 0.003}}
    return sentishift.fit(reviews("books", 600), target, encoder=tuned, method=method)


def test_the_encoder_sees_only_what_the_student_is_unsure_of(tiny_bert, tmp_path, monkeypatch):
    fit(tiny_bert, reviews("pans", 600)).save(tmp_path)
    model, rows, encoded = sentishift.load(tmp_path), reviews("pans", 200, seed=1), []
    encode = TransformerEncoder.encode
    monkeypatch.setattr(
        TransformerEncoder, "encode", lambda own, ids: encoded.extend(ids) or encode(own, ids)
    )
    assert np.mean(model.predict(rows) == rows["label"]) > 0.95
    assert len(encoded) < 40
    assert model.assessment["student"]["expected_loss"] <= 0.01

    encoded.clear()
    texts = [*rows["text"][:20], "lid the", "lid great awful"]
    together = model.predict_proba(texts)
    assert encoded
    alone = np.vstack([model.predict_proba([text]) for text in texts])
    np.testing.assert_allclose(alone, together, atol=1e-5)

    encoded.clear()
    model.scores_and_gauge(texts, stride=1)
    assert len(encoded) == len(texts)


def test_what_the_student_costs_can_lower_the_verdict_but_not_raise_it():
    low = verdict.about_accuracy(0.746)
    once = verdict.amended(verdict.verdict([]), low)
    assert (once["level"], verdict.amended(once, low)) == ("caution", once)
    grave = verdict.verdict([verdict.Concern("untrusted", "No reviews.")])
    assert verdict.amended(grave, low)["level"] == "untrusted"


def test_a_small_target_or_an_encoder_without_word_pieces_gets_none(tiny_bert):
    assert "student" not in fit(tiny_bert, reviews("pans", 100)).assessment
    assert "student" not in fit("tfidf", reviews("pans", 600)).assessment


@given(st.integers(0, 1000), st.floats(0, 0.2))
def test_the_threshold_keeps_the_expected_loss_within_its_budget(seed, allowed):
    ours, beliefs = softmax(np.random.default_rng(seed).normal(size=(2, 50, 3)), axis=2)
    sure_from, answers, loss = _threshold(ours, beliefs, allowed)
    is_sure = ours.max(axis=1) >= sure_from
    answered = np.where(is_sure, ours.argmax(axis=1), beliefs.argmax(axis=1))
    assert np.mean(beliefs.max(axis=1) - beliefs[np.arange(50), answered]) == pytest.approx(loss)
    assert (is_sure.mean(), loss <= allowed) == (answers, True)
