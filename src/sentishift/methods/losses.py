"""The papers' losses, as pure functions of tensors.

Equation numbers are those of C-CycleGAN (Zhao et al. 2021). A discriminator's logit is read as
log-odds that a row is real, or of the target. Weights over a batch sum to one.
"""

import math
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, one_hot


def uniform_weights(rows: Tensor) -> Tensor:
    return torch.full([len(rows)], 1 / len(rows), device=rows.device)


def model_free_weights(generated_logits: Tensor) -> Tensor:
    """Eq. 8, softmax(log D(G(B))): the rows that look most real count most."""
    return logsigmoid(generated_logits.detach()).softmax(dim=0)


def model_based_weights(selection_scores: Tensor) -> Tensor:
    """Eq. 5."""
    return selection_scores.softmax(dim=0)


def uniformity_loss(selection_scores: Tensor) -> Tensor:
    """Eq. 7: KL(softmax(h(B)) ‖ uniform)."""
    log_weights = selection_scores.log_softmax(dim=0)
    return log_weights.exp() @ log_weights + math.log(len(log_weights))


def discriminator_loss(real_logits: Tensor, generated_logits: Tensor, weights: Tensor) -> Tensor:
    """The discriminator's side of Eq. 6; of Eq. 3 and DANN, if the weights are uniform.

    With a column for each of several discriminators, it gives a loss for each.
    """
    fooled = (weights * logsigmoid(-generated_logits)).sum(dim=0)
    return -logsigmoid(real_logits).mean(dim=0) - fooled


def generator_loss(generated_logits: Tensor, weights: Tensor) -> Tensor:
    """The generator's side of Eq. 6, in the non-saturating form."""
    return -weights @ logsigmoid(generated_logits)


def cycle_loss(original: Tensor, reconstructed: Tensor) -> Tensor:
    """One direction of Eq. 4."""
    return (reconstructed - original).abs().sum(dim=1).mean()


def group_weights(groups: Tensor, count: int) -> Tensor:
    """A column for each class or domain, which averages its rows; zeros if the batch has none."""
    members = one_hot(groups, count).float()
    return members / members.sum(dim=0).clamp(min=1)


def class_mixture_weights(labels: Tensor, shares: Tensor) -> Tensor:
    """Row weights under which a batch has the class `shares`, w_i P_S(i) in WDIRL.

    The share of a class that the batch lacks goes to the others.
    """
    weights = group_weights(labels, len(shares)) @ shares
    return weights / weights.sum()


def central_moment_discrepancy(
    source: Tensor, target: Tensor, weights: Tensor, moments: int, centres: Tensor | None = None
) -> Tensor:
    """CMD_K (Zellinger et al. 2017) between the weighted source and the target, in [0, 1]^M.

    With each row's class mean as `centres`, the source's moments are an average of its classes'
    moments, and not those of their mixture.
    """
    source_mean, target_mean = weights @ source, target.mean(dim=0)
    rows = torch.cat([source - (source_mean if centres is None else centres), target - target_mean])
    signs = torch.cat([weights, -uniform_weights(target)])
    _, *powers = accumulate([rows] * moments, torch.mul)
    gaps = [source_mean - target_mean, *(signs @ power for power in powers)]
    total: Tensor = torch.linalg.vector_norm(torch.stack(gaps), dim=1).sum()
    return total


def soft_maximum(losses: Tensor, sharpness: float) -> Tensor:
    """MDAN's objective over its sources (Zhao et al. 2018)."""
    return (sharpness * losses).logsumexp(dim=0) / sharpness


def local_share(global_loss: float, local_loss: float) -> float:
    """DAAN's ω (Yu et al. 2019), from A-distances 2(1 - 2ε), with ε the loss over 2 ln 4."""
    apart_globally, apart_locally = (
        max(2 * (1 - loss / math.log(4)), 1e-3) for loss in (global_loss, local_loss)
    )
    return apart_globally / (apart_globally + apart_locally)


def mixture_loss(expert_logits: Tensor, gate_logits: Tensor, labels: Tensor) -> Tensor:
    """-log Σ_k gate_k p_k(y | x), for logits of rows by experts by classes (Guo et al. 2018)."""
    of_label = expert_logits.log_softmax(dim=2)[torch.arange(len(labels)), :, labels]
    return -(gate_logits.log_softmax(dim=1) + of_label).logsumexp(dim=1).mean()


def entropy(logits: Tensor) -> Tensor:
    log_probabilities = logits.log_softmax(dim=1)
    return -(log_probabilities.exp() * log_probabilities).sum(dim=1).mean()


def maximum_mean_discrepancy(source: Tensor, target: Tensor) -> Tensor:
    """Squared, under a Gaussian kernel whose width is the mean squared distance."""
    rows = torch.cat([source, target])
    squares = rows.square().sum(dim=1)
    distances = squares[:, None] + squares - 2 * rows @ rows.T
    signs = torch.cat([uniform_weights(source), -uniform_weights(target)])
    return signs @ (-distances / distances.detach().mean().clamp(min=1e-8)).exp() @ signs
