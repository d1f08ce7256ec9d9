"""The seq2seq autoencoder of C-CycleGAN (Zhao et al. 2021), Eq. 1 and 2."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from sentishift.curves import CurveRecorder, Curves
from sentishift.encoders.sequences import equal_length_batches, shorten
from sentishift.encoders.words.vectors import Matrix
from sentishift.errors import SentishiftError
from sentishift.hardware import best_device, limit_kernel_caches
from sentishift.progress import progress
from sentishift.schedule import learning_rate

if TYPE_CHECKING:
    from sentishift.data.records import Tokens

WIDTH = 256
LATENT_WIDTH = 2 * WIDTH
LAYERS = 2
TRUE_TOKEN_SHARE = 0.5
SOFTMAX_CUTOFFS = (1000, 5000)
DECODED_WORDS = 20_000
MEMORY_IN_WORDS = 200
RECURRENCE_AT_START = 0.1


class Reader(nn.Module):
    """Enc: the last forward and backward states of a Bi-LSTM over frozen word vectors."""

    def __init__(self, table: Matrix, long_memory: bool) -> None:
        super().__init__()
        width = table.shape[1]
        self.embedding = nn.Embedding.from_pretrained(torch.tensor(table) * width**0.5)
        self.lstm = nn.LSTM(width, WIDTH, LAYERS, batch_first=True, bidirectional=True)
        if long_memory:
            _start_as_a_running_mean(self.lstm)

    def forward(self, ids: Tensor) -> Tensor:
        _, (states, _) = self.lstm(self.embedding(ids))
        return torch.cat([states[-2], states[-1]], dim=1)


@torch.no_grad()
def _start_as_a_running_mean(lstm: nn.LSTM) -> None:
    """Otherwise the last state knows only the last few words, for many thousands of steps."""
    for name, parameter in lstm.named_parameters():
        admit, keep, content, emit = parameter.chunk(4)
        if name.startswith("weight"):
            parameter.mul_(RECURRENCE_AT_START)
        else:
            parameter.zero_()
        if name.startswith("weight_ih"):
            nn.init.orthogonal_(content)
        elif name.startswith("bias_ih"):
            keep += float(np.log(MEMORY_IN_WORDS))
            admit -= 2
            emit += 2


class Writer(nn.Module):
    """Dec. Its softmax is adaptive: a rare word costs its full price only when it occurs."""

    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        words, width = embeddings.shape
        self.embedding = nn.Embedding.from_pretrained(embeddings)
        self.start = nn.Linear(LATENT_WIDTH, WIDTH)
        self.lstm = nn.LSTM(width, WIDTH, batch_first=True)
        cutoffs = [cutoff for cutoff in SOFTMAX_CUTOFFS if cutoff < words] or [words - 1]
        self.softmax = nn.AdaptiveLogSoftmaxWithLoss(WIDTH, words, cutoffs)

    def forward(self, latents: Tensor, words: Tensor) -> Tensor:
        """Eq. 2, for texts of one length."""
        memory = self.start(latents)[None]
        state = (memory.tanh(), memory)
        outputs, _ = self.lstm(self.embedding(self.sampled_inputs(state, words)), state)
        loss: Tensor = self.softmax(outputs.flatten(0, 1), words.flatten()).loss
        return loss

    @torch.no_grad()
    def sampled_inputs(self, state: tuple[Tensor, Tensor], words: Tensor) -> Tensor:
        """Scheduled sampling. No gradient passes a choice, so one fused pass can follow this."""
        inputs = words.roll(1, dims=1)
        inputs[:, 0] = self.embedding.num_embeddings - 1
        generated = (torch.rand(words.shape) >= TRUE_TOKEN_SHARE).to(words.device)
        output, memory = (each[0] for each in state)
        weights: Any = self.lstm.all_weights[0]
        for at in range(1, words.shape[1]):
            # The bare cell, since the layer would lay its weights out anew for every word.
            vectors = self.embedding(inputs[:, at - 1])
            output, memory = torch.lstm_cell(vectors, (output, memory), *weights)
            inputs[generated[:, at], at] = self._likeliest(output[generated[:, at]])
        return inputs

    def _likeliest(self, outputs: Tensor) -> Tensor:
        """Among the frequent words, since ranking all of them would take most of the time."""
        best: Tensor = self.softmax.head(outputs)[:, : self.softmax.shortlist_size].argmax(dim=1)
        return best


def pretrain(reader: Reader, tokens: Tokens, schedule: dict[str, Any]) -> Curves:
    """Changes `reader` in place. The decoder is thrown away."""
    limit_kernel_caches()
    device = best_device()
    tokens = [shorten(ids, schedule["max_tokens"]) for ids in tokens if len(ids)]
    if not tokens:
        raise SentishiftError("No word of the reviews has a vector. Check encoder.vectors.files.")
    word_of_id, embeddings = _decoded_words(tokens, reader.embedding.weight)
    writer = Writer(embeddings)
    optimiser = torch.optim.Adam(
        [{"params": half.to(device).parameters()} for half in (reader, writer)], fused=True
    )
    batches, recorder = _batches(tokens, schedule["batch_tokens"]), CurveRecorder()
    for step in progress(range(schedule["steps"]), "Pretraining the autoencoder"):
        rate = learning_rate(
            schedule["learning_rate"], step, schedule["steps"], schedule["halve_every"]
        )
        for group, speed in zip(
            optimiser.param_groups, (1, schedule["decoder_speed"]), strict=True
        ):
            group["lr"] = rate * speed
        ids = torch.from_numpy(next(batches)).long()
        loss = writer(reader(ids.to(device)), word_of_id[ids].to(device))
        if not loss.isfinite():
            raise SentishiftError("Pretraining diverged. Lower encoder.autoencoder.learning_rate.")
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_([*reader.lstm.parameters(), *writer.parameters()], 1.0)
        optimiser.step()
        recorder.add({"reconstruction": loss.item()})
    return recorder.curves()


def _decoded_words(tokens: Tokens, table: Tensor) -> tuple[Tensor, Tensor]:
    """Numbers the frequent words by rank. One more, of zeros, is both "other" and "start"."""
    ids, counts = np.unique(np.concatenate(tokens), return_counts=True)
    frequent = torch.from_numpy(ids[np.argsort(-counts, kind="stable")[:DECODED_WORDS]]).long()
    word_of_id = torch.full([len(table)], len(frequent))
    word_of_id[frequent] = torch.arange(len(frequent))
    return word_of_id, nn.functional.pad(table[frequent], (0, 0, 0, 1))


def _batches(tokens: Tokens, budget: int) -> Iterator[NDArray[np.int32]]:
    while True:
        batches = equal_length_batches(tokens, torch.randperm(len(tokens)).tolist(), budget)
        for index in torch.randperm(len(batches)).tolist():
            yield np.stack([tokens[row] for row in batches[index]])
