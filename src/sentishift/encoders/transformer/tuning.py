"""Tunes a transformer on the source labels, within a budget of rows and tokens."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from transformers import PreTrainedModel, get_linear_schedule_with_warmup

from sentishift.curves import CurveRecorder, Curves
from sentishift.data.holdout import held_out
from sentishift.data.sampling import rows_within_budget
from sentishift.encoders.sequences import shorten
from sentishift.encoders.transformer.network import embed
from sentishift.errors import SentishiftError
from sentishift.hardware import best_device, best_dtype, limit_kernel_caches, seeded
from sentishift.progress import progress

if TYPE_CHECKING:
    from sentishift.config import Tuning
    from sentishift.data.records import Sources, Tokens

# One pass over a few hundred rows is too few steps to learn from, so small sources get more.
MIN_STEPS = 100
MAX_EPOCHS = 5
BATCHES_SORTED_TOGETHER = 32
WARM_UP_SHARE = 0.1
HEAD_LEARNING_RATE_FACTOR = 10


def tune(
    model: PreTrainedModel,
    settings: dict[str, Any],
    tokens: Tokens,
    sources: Sources,
    tuning: Tuning,
    seed: int,
) -> Curves:
    """Changes `model` in place. The head that it is tuned through is thrown away."""
    limit_kernel_caches()
    device = best_device()
    dtype = best_dtype(device, settings["precision"])
    random = np.random.default_rng(seed)
    usable = np.flatnonzero(~held_out(sources.texts, sources.labels))
    rows = usable[rows_within_budget(np.take(sources.domains, usable), tuning.rows, random)]
    if tuning.tokens:
        spent = np.cumsum([min(len(tokens[row]), tuning.max_tokens) for row in rows])
        affordable = int(np.searchsorted(spent, tuning.tokens)) + 1
        if affordable < min(len(rows), tuning.least_rows):
            return {}
        rows = rows[:affordable]
    examples = [torch.tensor(shorten(tokens[row], tuning.max_tokens)).long() for row in rows]
    labels = torch.tensor(sources.labels[rows], device=device)
    batches = list(_batches(np.array([len(ids) for ids in examples]), tuning, random))

    # Dropout stays off: it costs time, and gains little in so few steps.
    nn.Module.to(model.eval(), device)
    model.get_input_embeddings().requires_grad_(False)
    if tuning.layers:
        _freeze_all_but_the_top(model, tuning.layers)
    if device.type == "cpu":
        model.set_attn_implementation("eager")  # The fused kernel's backward pass is slower.
    with seeded(seed):
        head = nn.Linear(model.config.hidden_size, len(sources.classes)).to(device)
    body = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(body, lr=tuning.learning_rate, fused=True)
    head_rate = tuning.learning_rate * HEAD_LEARNING_RATE_FACTOR
    optimiser.add_param_group({"params": list(head.parameters()), "lr": head_rate})
    warm_up = int(WARM_UP_SHARE * len(batches))
    schedule = get_linear_schedule_with_warmup(optimiser, warm_up, len(batches))

    recorder = CurveRecorder()
    for batch in progress(batches, "Tuning the encoder"):
        ids, mask = _padded([examples[row] for row in batch], model.config.pad_token_id or 0)
        with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
            pooled = embed(model, ids.to(device), mask.to(device), settings["pooling"])
        loss = nn.functional.cross_entropy(head(pooled), labels[batch])
        if not loss.isfinite():
            raise SentishiftError("Tuning diverged. Lower encoder.tuning.learning_rate.")
        loss.backward()
        nn.utils.clip_grad_norm_(body, 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        recorder.add({"task": loss.item()})
    return recorder.curves()


def _freeze_all_but_the_top(model: PreTrainedModel, layers: int) -> None:
    """A network whose layers share their weights, as ALBERT's do, is tuned whole."""
    for stack in model.modules():
        if isinstance(stack, nn.ModuleList) and len(stack) == model.config.num_hidden_layers:
            model.requires_grad_(False)
            stack[-layers:].requires_grad_(True)
            return


def _batches(
    lengths: NDArray[np.int64], tuning: Tuning, random: np.random.Generator
) -> Iterator[NDArray[np.int64]]:
    """Batches of similar length, which need little padding, in random order."""
    enough = min(math.ceil(MIN_STEPS * tuning.batch_size / len(lengths)), MAX_EPOCHS)
    if tuning.tokens:
        enough = min(enough, max(1, tuning.tokens // lengths.sum()))
    for _ in range(tuning.epochs or enough):
        order = random.permutation(len(lengths))
        pool = np.arange(len(order)) // (tuning.batch_size * BATCHES_SORTED_TOGETHER)
        order = order[np.lexsort((lengths[order], pool))]
        batches = np.split(order, range(tuning.batch_size, len(order), tuning.batch_size))
        yield from (batches[index] for index in random.permutation(len(batches)))


def _padded(examples: list[torch.Tensor], pad_id: int) -> tuple[torch.Tensor, torch.Tensor]:
    ids = nn.utils.rnn.pad_sequence(examples, batch_first=True, padding_value=pad_id)
    lengths = torch.tensor([len(example) for example in examples])
    return ids, (torch.arange(ids.shape[1]) < lengths[:, None]).long()
