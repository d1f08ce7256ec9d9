"""Tunes a transformer on the source labels, within a budget of rows and tokens."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel, get_linear_schedule_with_warmup

from sentishift.curves import CurveRecorder, Curves
from sentishift.data.holdout import held_out
from sentishift.data.sampling import rows_within_budget
from sentishift.encoders.sequences import padded, shorten
from sentishift.encoders.transformer.inference import in_int8, number_format, pooled
from sentishift.encoders.transformer.network import to_checkpoint
from sentishift.errors import SentishiftError
from sentishift.hardware import best_device, best_dtype, limit_kernel_caches, seeded
from sentishift.progress import progress

if TYPE_CHECKING:
    from sentishift.config.encoders import Tuning
    from sentishift.data.records import Sources, Tokens

# One pass over a few hundred rows is too few steps to learn from, so small sources get more.
MIN_STEPS = 100
MAX_EPOCHS = 5
BATCHES_SORTED_TOGETHER = 32
WARM_UP_SHARE = 0.1
HEAD_LEARNING_RATE_FACTOR = 10
HIDDEN_FROM_ATTENTION = -1e9


def tune(
    model: PreTrainedModel,
    settings: dict[str, Any],
    tokens: Tokens,
    sources: Sources,
    tuning: Tuning,
    seed: int,
    typical: Tokens,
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
    examples = [shorten(tokens[row], tuning.max_tokens) for row in rows]
    labels = torch.tensor(sources.labels[rows], device=device)
    batches = list(_batches(np.array([len(ids) for ids in examples]), tuning, random))

    states_of = _forward(model, settings["precision"], tuning.layers, typical)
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
    scaler = torch.GradScaler(device.type, enabled=dtype == torch.float16)
    for batch in progress(batches, "Tuning the encoder"):
        chosen = [examples[row] for row in batch]
        mask = torch.from_numpy(padded(chosen)[1]).to(device, torch.int64)
        with torch.autocast(device.type, dtype) if dtype != torch.float32 else nullcontext():
            latents = pooled(states_of(chosen, mask), mask, settings["pooling"])
        loss = nn.functional.cross_entropy(head(latents), labels[batch])
        if not loss.isfinite():
            raise SentishiftError("Tuning diverged. Lower encoder.tuning.learning_rate.")
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(body, 1.0)
        scaler.step(optimiser)
        scaler.update()
        schedule.step()
        optimiser.zero_grad()
        recorder.add({"task": loss.item()})
    return recorder.curves()


def _forward(
    model: Any, precision: str, layers: int | None, typical: Tokens
) -> Callable[[Tokens, Tensor], Tensor]:
    """From texts to padded states. Frozen layers run in int8 if they will when encoding."""

    def whole(tokens: Tokens, mask: Tensor) -> Tensor:
        ids = torch.from_numpy(padded(tokens, model.config.pad_token_id or 0)[0]).to(mask.device)
        states: Tensor = model(input_ids=ids, attention_mask=mask).last_hidden_state
        return states

    depth = model.config.num_hidden_layers - layers if layers else 0
    if depth <= 0 or number_format(network := to_checkpoint(model), precision) != torch.int8:
        return whole
    frozen = in_int8(network, typical, depth)

    def top(tokens: Tokens, mask: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            states = pad_sequence([text for run in frozen(tokens) for text in run], True)
        hidden = (1.0 - mask[:, None, None, :]) * HIDDEN_FROM_ATTENTION
        for layer in model.encoder.layer[depth:]:
            states = layer(states, hidden)
        return states

    return top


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
