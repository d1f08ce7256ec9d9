"""Each method on synthetic data whose shift is known."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse

from sentishift import SentishiftError
from sentishift.checkpoint import Checkpoint
from sentishift.classifier import Classifier
from sentishift.config.methods import MethodConfig
from sentishift.methods import METHODS
from sentishift.methods.contract import Labelled, Problem, Unlabelled
from sentishift.methods.loop import start

QUICK = {"steps": 300, "learning_rate": 0.01, "weight_decay": 0.1}
AS_PUBLISHED = {"by_class": False, "raw_share": 0, "warm_up": 0, "speed": 0.3, "reach": 100}


def gaussians(counts, seed, distance=3.0, offset=0.0):
    labels = np.repeat(np.arange(len(counts)), counts)
    latents = np.random.default_rng(seed).normal(size=(len(labels), 8)) + offset
    latents[np.arange(len(labels)), labels] += distance
    latents[:, -2] = 5  # A constant dimension, as embeddings have.
    domains = np.arange(len(labels)) % 2
    return Labelled(latents.astype(np.float32), labels, list("abc"[: len(counts)]), domains)


def learner(name, source, target, **settings):
    config = MethodConfig(name=name, **QUICK | settings)
    return start(Problem(source, Unlabelled(target.latents), config, 0))


def trained(name, source, target, **settings):
    return learner(name, source, target, **settings).fit().classifier()


def accuracy(classifier, rows):
    return (classifier.predict_proba(rows.latents).argmax(axis=1) == rows.labels).mean()


@pytest.mark.parametrize("name", METHODS)
def test_each_method_learns_three_classes_from_sparse_rows_and_survives_storage(name):
    source, target = (gaussians([100] * 3, seed) for seed in (0, 1))
    source, target = (
        replace(rows, latents=sparse.csr_array(rows.latents / 9)) for rows in (source, target)
    )
    classifier = trained(name, source, target, steps=150)
    assert accuracy(classifier, target) > 0.85
    stored = Checkpoint.from_files(classifier.to_checkpoint().to_files().__getitem__)
    again = Classifier.from_checkpoint(stored)
    assert np.array_equal(*(each.predict_proba(target.latents) for each in (classifier, again)))


@pytest.fixture(scope="module")
def misleading():
    """Dimension 0 tells the class in the sources, but is far off in the target."""
    source, target = gaussians([400, 400], 0), gaussians([400, 400], 1, offset=np.eye(8)[0] * 5)
    assert accuracy(trained("source-only", source, target), target) < 0.7
    return source, target


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in ("cmd", "dann", "daan", "moe")),
        ("adda", {"learning_rate": 0.05, "steps": 800}),
        ("mdan", {"alignment_weight": 10}),
        *(
            ("c-cyclegan", {"cyclegan": AS_PUBLISHED | {"curriculum": curriculum}})
            for curriculum in ("model-free", "model-based", "none")
        ),
        ("mdan-cyclegan", {"alignment_weight": 10}),
    ],
)
def test_alignment_undoes_a_shift_that_misleads_source_only(misleading, name, settings):
    assert accuracy(trained(name, *misleading, **settings), misleading[1]) > 0.85


def test_cmss_stops_relying_on_a_dimension_that_tells_the_class_only_in_the_source():
    # Its manager would take the shift above for one of class shares, and weigh one class up.
    source, target = gaussians([400, 400], 0), gaussians([400, 400], 1)
    source.latents[:, 7], target.latents[:, 7] = 2 * source.labels - 1, 4 * target.latents[:, 7]
    before, after = (accuracy(trained(m, source, target), target) for m in ("source-only", "cmss"))
    assert after > before + 0.1


@pytest.mark.parametrize("family", ["cmd", "dann"])
def test_wdirl_recovers_a_label_shift_that_plain_alignment_suffers_from(family):
    source, target = gaussians([1000, 1000], 0, 1.5), gaussians([200, 1800], 1, 1.5)
    baseline, plain, weighted = (
        trained(name, source, target) for name in ("source-only", family, f"wdirl-{family}")
    )
    assert weighted.class_weights == pytest.approx([0.2, 1.8], abs=0.15)
    assert accuracy(plain, target) < accuracy(baseline, target) < accuracy(weighted, target) - 0.04


def test_wdirl_finds_three_shares_from_a_wrong_start_and_can_keep_given_ones():
    source, target = gaussians([600] * 3, 0), gaussians([200, 600, 400], 1)
    given = {"shares": {"c": 1, "b": 1, "a": 2}}
    learned = trained("wdirl-cmd", source, target, wdirl=given)
    assert learned.class_weights == pytest.approx([0.5, 1.5, 1], abs=0.15)
    fixed = trained("wdirl-cmd", source, target, steps=5, wdirl=given | {"learn_shares": False})
    assert fixed.class_weights == pytest.approx([1.5, 0.75, 0.75])
    first_step = trained("wdirl-cmd", source, target, steps=5, wdirl={"correct_prior": False})
    assert first_step.class_weights == [1, 1, 1]
    with pytest.raises(SentishiftError, match="one for each class of the sources: a, b, c"):
        learner("wdirl-cmd", source, target, wdirl={"shares": {"a": 1}})


def test_the_default_generator_starts_as_the_identity_and_moves_towards_the_target():
    source, target = gaussians([300, 300], 0), gaussians([300, 300], 1, offset=np.eye(8)[7] * 2)
    gan = learner("c-cyclegan", source, target)
    rows = gan.scaling(source.latents, gan.device)
    assert torch.equal(gan.to_target.generator(rows), rows)
    moved = gan.fit().to_target.generator(rows) - rows
    *others, shifted = moved.mean(dim=0).tolist()
    assert shifted > 0.4 > 2 * max(map(abs, others))
    share = (moved.norm(dim=1).sum() / rows.norm(dim=1).sum()).item()
    assert gan.curves()["movement"][0][1] == pytest.approx(share)
    assert (moved.norm(dim=1) <= 0.2501 * rows.norm(dim=1)).all()


def test_with_its_generator_frozen_c_cyclegan_is_source_only_and_it_needs_no_domains():
    source, target = gaussians([50, 50], 0), gaussians([50, 50], 1)
    pooled = replace(source, domains=source.domains * 0)
    digests = [
        trained(name, rows, target, steps=20, **settings).to_checkpoint().digest
        for name, rows, settings in [
            ("source-only", source, {}),
            ("c-cyclegan", source, {"cyclegan": {"generator": "identity", "average_from": None}}),
            ("c-cyclegan", source, {}),
            ("c-cyclegan", pooled, {}),
        ]
    ]
    assert digests[0] == digests[1] != digests[2] == digests[3]


def test_c_cyclegans_head_is_the_mean_of_its_later_steps():
    rows = gaussians([50, 50], 0)
    gan = learner("c-cyclegan", rows, rows, steps=10, cyclegan={"average_from": 0.5})
    biases = torch.stack([gan.head.output.bias.detach().clone() for _ in gan.steps()])
    assert torch.allclose(gan.head.output.bias, biases[5:].mean(dim=0))


@pytest.mark.parametrize("curriculum", ["model-free", "model-based", "cmss"])
def test_a_curriculum_favours_the_source_that_is_like_the_target(curriculum):
    source, target = gaussians([300, 300], 0), gaussians([300, 300], 1)
    source.latents[source.domains == 1, 7] += 8
    settings = {"curriculum": curriculum, "reach": 0.01, "warm_up": 0, "speed": 1}
    gan = learner("c-cyclegan", source, target, steps=100, cyclegan=settings)
    *_, batch = gan.steps()
    ours, theirs = gan.sides(batch)
    crossing = gan.to_target(ours, theirs)
    weights = gan.to_target.weights(crossing, gan.to_target.judged(crossing.generated, ours))
    assert weights[batch.domains == 0].sum() > 0.65


def test_the_mixture_trusts_the_expert_of_the_nearest_source():
    # Two pairs of sources with opposite labels, told apart by the last dimension.
    source, target = gaussians([600, 600], 0), gaussians([200, 200], 1, offset=np.eye(8)[7] * 8)
    domains = np.arange(1200) % 4
    far = domains >= 2
    source.latents[far, 7] += 8
    source = replace(
        source, labels=np.where(far, source.labels, 1 - source.labels), domains=domains
    )
    mixture = trained("moe", source, target, alignment_weight=0)
    assert accuracy(mixture, target) > 0.9
    assert mixture.gate(mixture.features(target.latents))[:, 2:].sum(axis=1).mean() > 0.8


@pytest.mark.parametrize("layers", [2, 4])
def test_the_stored_classifier_equals_the_trained_head(layers):
    rows = gaussians([20, 20], 0)
    method = learner("source-only", rows, rows, head_layers=layers, steps=5).fit()
    expected = method.head(method.scaling(rows.latents, method.device)).softmax(dim=1)
    found = method.classifier().predict_proba(rows.latents)
    np.testing.assert_allclose(found, expected.detach().cpu().numpy(), atol=1e-5)


def test_sparse_and_dense_rows_train_the_same_head():
    rows = gaussians([30, 30], 0)
    as_sparse = replace(rows, latents=sparse.csr_array(rows.latents))
    dense_made, sparse_made = (
        trained("cmd", each, each, steps=10, standardise=False, optimiser="rmsprop")
        for each in (rows, as_sparse)
    )
    np.testing.assert_allclose(dense_made.hidden[0].weight, sparse_made.hidden[0].weight, atol=1e-3)
