"""The transformer itself: its stored form, and how its tokens become one vector."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers import PreTrainedModel

from sentishift.checkpoint import Checkpoint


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


def embed(model: PreTrainedModel, ids: Tensor, mask: Tensor | None, pooling: str) -> Tensor:
    states: Tensor = model(input_ids=ids, attention_mask=mask).last_hidden_state.float()
    if pooling == "cls":
        return states[:, 0]
    if mask is None:
        return states.mean(dim=1)
    return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
