"""The transformer as the `transformers` library has it, and its stored form."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from transformers import PreTrainedModel

from sentishift.checkpoint import Checkpoint
from sentishift.data.records import Tokens


def to_checkpoint(model: PreTrainedModel) -> Checkpoint:
    config = json.loads(model.config.to_json_string(use_diff=True))
    tensors = {name: tensor.cpu().numpy() for name, tensor in model.state_dict().items()}
    return Checkpoint(config, tensors)


def from_checkpoint(checkpoint: Checkpoint) -> PreTrainedModel:
    config = transformers.AutoConfig.for_model(**checkpoint.settings)
    weights = {name: torch.tensor(tensor) for name, tensor in checkpoint.tensors.items()}
    with quiet_loading():
        architecture: Any = transformers.MODEL_MAPPING[type(config)]
        model: PreTrainedModel = architecture.from_pretrained(
            None, config=config, state_dict=weights, dtype=torch.float32
        )
    return model


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Hides the progress bar and the list of unused heads that every load prints."""
    logging = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def any_architecture(
    checkpoint: Checkpoint, device: torch.device, dtype: torch.dtype
) -> Callable[[Tokens], list[Tensor]]:
    """One pass for each run of equally long texts, which needs no padding."""
    model = torch.nn.Module.to(from_checkpoint(checkpoint).eval(), device, dtype)

    def states(tokens: Tokens) -> list[Tensor]:
        runs = (torch.from_numpy(np.stack(list(run))) for _, run in groupby(tokens, len))
        return [model(input_ids=ids.to(device, torch.int64)).last_hidden_state for ids in runs]

    return states
