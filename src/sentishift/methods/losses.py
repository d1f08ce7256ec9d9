"""The papers' losses, as pure functions of tensors.

Equation numbers are those of C-CycleGAN (Zhao et al. 2021). A discriminator's logit is read as
log-odds that a row is real, and weights over a batch sum to one.
"""

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid


def curriculum_weights(generated_logits: Tensor) -> Tensor:
    """Eq. 8, softmax(log D(G(B))): the rows that look most real count most."""
    return logsigmoid(generated_logits.detach()).softmax(dim=0)


def discriminator_loss(real_logits: Tensor, generated_logits: Tensor, weights: Tensor) -> Tensor:
    """The discriminator's side of Eq. 6."""
    return -logsigmoid(real_logits).mean() - weights @ logsigmoid(-generated_logits)


def generator_loss(generated_logits: Tensor, weights: Tensor) -> Tensor:
    """The generator's side of Eq. 6, in the non-saturating form."""
    return -weights @ logsigmoid(generated_logits)


def cycle_loss(original: Tensor, reconstructed: Tensor) -> Tensor:
    """One direction of Eq. 4, divided by the width so that one weight suits every encoder."""
    return (reconstructed - original).abs().mean()


def class_mixture_weights(labels: Tensor, shares: Tensor) -> Tensor:
    """Row weights under which a batch has the class `shares`, w_i P_S(i) in WDIRL.

    The share of a class that the batch lacks goes to the others.
    """
    weights = (shares / torch.bincount(labels, minlength=len(shares)).clamp(min=1))[labels]
    return weights / weights.sum()


def central_moment_discrepancy(
    source: Tensor, target: Tensor, source_weights: Tensor, moments: int
) -> Tensor:
    """CMD_K (Zellinger et al. 2017) between the weighted source and the target, in [0, 1]^M."""
    source_mean, target_mean = source_weights @ source, target.mean(dim=0)
    gaps = [source_mean - target_mean] + [
        source_weights @ (source - source_mean) ** order - ((target - target_mean) ** order).mean(0)
        for order in range(2, moments + 1)
    ]
    total: Tensor = torch.linalg.vector_norm(torch.stack(gaps), dim=1).sum()
    return total
