"""Each loss against a value worked out from its equation."""

from math import e, exp, log

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import tensor

from sentishift.methods import losses
from sentishift.methods.networks import scale_gradient
from sentishift.schedule import learning_rate


def logits(*probabilities):
    return tensor(probabilities).logit()


def test_model_free_weights_are_the_normalised_probabilities():
    weights = losses.model_free_weights(logits(0.1, 0.3, 0.4))
    assert weights.tolist() == pytest.approx([1 / 8, 3 / 8, 4 / 8])


def test_model_based_weights_and_their_distance_from_uniform():
    scores = tensor([0, log(3)])
    assert losses.model_based_weights(scores).tolist() == pytest.approx([0.25, 0.75])
    assert losses.uniformity_loss(scores) == pytest.approx(0.25 * log(0.5) + 0.75 * log(1.5))
    assert losses.uniformity_loss(torch.ones(5)) == pytest.approx(0, abs=1e-6)


def test_gan_losses():
    weights, generated = tensor([0.25, 0.75]), logits(0.2, 0.6)
    expected = -log(0.9) - 0.25 * log(0.8) - 0.75 * log(0.4)
    assert losses.discriminator_loss(logits(0.9), generated, weights) == pytest.approx(expected)
    expected = -0.25 * log(0.2) - 0.75 * log(0.6)
    assert losses.generator_loss(generated, weights) == pytest.approx(expected)


def test_each_of_mdans_discriminators_sees_only_its_own_source():
    weights = losses.group_weights(tensor([0, 1, 1]), 2)
    on_source = logits([0.2, 0.99], [0.99, 0.5], [0.99, 0.75])
    found = losses.discriminator_loss(logits([0.9, 0.6]), on_source, weights)
    assert found.tolist() == pytest.approx([-log(0.9 * 0.8), -log(0.6) - log(0.5 * 0.25) / 2])


def test_cycle_loss_is_the_mean_l1_norm():
    assert losses.cycle_loss(tensor([[1.0, 2], [0, 0]]), tensor([[0.0, 5], [0, 2]])) == 3


def test_cmd_of_the_mixture_and_of_its_classes():
    # The source is Bernoulli(1/4): central moments 3/16, 3/32. The target is constant, as is each
    # of the source's two classes.
    source, target, weights = tensor([[0.0], [1]]), tensor([[0.5], [0.5]]), tensor([0.75, 0.25])
    found = losses.central_moment_discrepancy(source, target, weights, 3)
    assert found == pytest.approx(1 / 4 + 3 / 16 + 3 / 32)
    assert losses.central_moment_discrepancy(source, target, weights, 3, centres=source) == 1 / 4


@given(st.lists(st.integers(1, 6), min_size=2, max_size=4))
def test_true_class_weights_cancel_a_pure_label_shift(counts):
    points = torch.rand(len(counts), 3, generator=torch.Generator().manual_seed(0))
    target = points.repeat_interleave(tensor(counts), dim=0)
    labels = tensor([0, *range(len(counts))])
    weights = losses.class_mixture_weights(labels, tensor(counts) / sum(counts))
    assert losses.central_moment_discrepancy(points[labels], target, weights, 5) < 1e-5


def test_mdans_soft_maximum():
    assert losses.soft_maximum(tensor([0.1, 0.3]), 10) == pytest.approx(log(e + e**3) / 10)


def test_daans_balance_follows_the_a_distances():
    # Errors of 1/8 and 3/8 give distances of 1.5 and 0.5.
    assert losses.local_share(2 * log(4) / 8, 2 * log(4) * 3 / 8) == pytest.approx(0.75)


def test_the_mixture_of_experts_losses():
    experts, gate = tensor([[[0.9, 0.1], [0.4, 0.6]]]).log(), tensor([[0.25, 0.75]]).log()
    assert losses.mixture_loss(experts, gate, tensor([1])) == pytest.approx(-log(0.025 + 0.45))
    assert losses.entropy(gate) == pytest.approx(-0.25 * log(0.25) - 0.75 * log(0.75))
    # Two points: the mean squared distance is half of theirs, so the kernel is exp(-2).
    found = losses.maximum_mean_discrepancy(tensor([[0.0]]), tensor([[3.0]]))
    assert found == pytest.approx(2 - 2 * exp(-2))


def test_a_reversed_gradient_keeps_the_values():
    values = tensor([1.5, -2], requires_grad=True)
    reversed_values = scale_gradient(values, -0.5)
    reversed_values.square().sum().backward()
    assert (reversed_values.tolist(), values.grad.tolist()) == ([1.5, -2], [-1.5, 2])


def test_the_rate_falls_linearly_or_by_halves():
    assert [learning_rate(8, step, 400, None) for step in (0, 100, 300)] == [8, 6, 2]
    assert [learning_rate(8, step, 400, 100) for step in (99, 100, 300)] == [8, 4, 1]
