import math
from pkgutil import resolve_name

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from sentishift.config import MethodConfig
from sentishift.methods import METHODS, losses
from sentishift.methods.batches import Scaling
from sentishift.methods.c_cyclegan import CCycleGAN
from sentishift.methods.contract import Labelled, Unlabelled
from sentishift.methods.loop import train
from sentishift.methods.networks import Head
from sentishift.metrics import score


def logits(*probabilities):
    return torch.tensor(probabilities).logit()


def test_curriculum_weights_are_the_normalised_probabilities():
    weights = losses.curriculum_weights(logits(0.1, 0.3, 0.4))
    assert weights.tolist() == pytest.approx([1 / 8, 3 / 8, 4 / 8])


def test_gan_losses_match_their_equation():
    weights, generated = torch.tensor([0.25, 0.75]), logits(0.2, 0.6)
    expected = -math.log(0.9) - 0.25 * math.log(0.8) - 0.75 * math.log(0.4)
    assert losses.discriminator_loss(logits(0.9), generated, weights) == pytest.approx(expected)
    expected = -0.25 * math.log(0.2) - 0.75 * math.log(0.6)
    assert losses.generator_loss(generated, weights) == pytest.approx(expected)


def test_cycle_loss_is_the_mean_absolute_error():
    assert losses.cycle_loss(torch.tensor([[1.0, 2.0]]), torch.tensor([[0.0, 5.0]])) == 2


def test_cmd_matches_moments_worked_out_by_hand():
    # The source is Bernoulli(1/4): central moments 3/16, 3/32. The target is constant.
    source, target = torch.tensor([[0.0], [1.0]]), torch.tensor([[0.5], [0.5]])
    found = losses.central_moment_discrepancy(source, target, torch.tensor([0.75, 0.25]), 3)
    assert found == pytest.approx(1 / 4 + 3 / 16 + 3 / 32)


@given(st.lists(st.integers(1, 6), min_size=2, max_size=4))
def test_true_class_weights_cancel_a_pure_label_shift(counts):
    points = torch.rand(len(counts), 3, generator=torch.Generator().manual_seed(0))
    target = points.repeat_interleave(torch.tensor(counts), dim=0)
    shares = torch.tensor(counts) / sum(counts)
    labels = torch.tensor([0, *range(len(counts))])
    weights = losses.class_mixture_weights(labels, shares)
    assert losses.central_moment_discrepancy(points[labels], target, weights, 5) < 1e-5


def gaussians(counts, seed, distance=3.0, shift=0.0):
    labels = np.repeat(np.arange(len(counts)), counts)
    latents = np.random.default_rng(seed).normal(size=(len(labels), 8))
    latents[np.arange(len(labels)), labels] += distance
    latents[:, -1] += shift
    latents[:, -2] = 5  # A constant dimension, as embeddings have.
    return Labelled(latents.astype(np.float32), labels, list("abc"[: len(counts)]))


def accuracy(classifier, rows):
    return (classifier.predict_proba(rows.latents).argmax(axis=1) == rows.labels).mean()


@pytest.mark.parametrize("name", METHODS)
def test_each_method_learns_three_classes(name):
    source, target = gaussians([200] * 3, 0), gaussians([200] * 3, 1, shift=1)
    config = MethodConfig(steps=200, learning_rate=0.01)
    classifier, curves = resolve_name(METHODS[name])(source, Unlabelled(target.latents), config, 0)
    assert accuracy(classifier, target) > 0.9
    assert curves["task"][-1][1] < curves["task"][0][1] / 2


def test_wdirl_recovers_a_label_shift_and_gains_from_it():
    source, target = gaussians([1000, 1000], 0, 1.5), gaussians([200, 1800], 1, 1.5)
    plain, weighted = (
        resolve_name(METHODS[name])(source, Unlabelled(target.latents), MethodConfig(), 0)[0]
        for name in ("source-only", "wdirl-cmd")
    )
    assert weighted.class_weights == pytest.approx([0.2, 1.8], abs=0.12)
    assert accuracy(weighted, target) > accuracy(plain, target) + 0.04


def test_c_cyclegans_generator_starts_as_the_identity_and_moves_towards_the_target():
    source, target = gaussians([300, 300], 0), gaussians([300, 300], 1, shift=2)
    torch.manual_seed(0)
    learner, scaling = CCycleGAN(source), Scaling.of(source.latents)
    start = scaling(source.latents)
    assert torch.equal(learner.to_target.generator(start), start)
    train(learner, source, Unlabelled(target.latents), MethodConfig(steps=500), 0)
    moved = (learner.to_target.generator(start) - start).mean(dim=0)
    assert moved.abs().argmax() == 7
    assert moved[7] > 0.5


def test_the_stored_classifier_equals_the_trained_head():
    rows = gaussians([20, 20], 0)
    head, scaling = Head(8, rows.classes), Scaling.of(rows.latents)
    expected = head(scaling(rows.latents)).softmax(dim=1).detach().numpy()
    found = head.to_classifier(scaling).predict_proba(rows.latents)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1))
def test_macro_f1_agrees_with_scikit_learn(pairs):
    labels, predicted = zip(*pairs, strict=True)
    found = score([*labels, None, "z"], [*predicted, "a", "a"], list("abc"))
    assert found["macro_f1"] == pytest.approx(f1_score(labels, predicted, average="macro"))
    assert (found["rows"], found["unknown_labels"]) == (len(pairs), ["z"])
