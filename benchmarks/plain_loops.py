"""The methods' default maths as a textbook would write them, to be timed against."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, logsigmoid

from sentishift.data.records import Tokens
from sentishift.encoders.words.autoencoder import Reader, Writer
from sentishift.methods.contract import Problem


def head_of(width: int) -> Any:
    return nn.Sequential(nn.Sequential(nn.Linear(width, 50), nn.Sigmoid()), nn.Linear(50, 2))


def _small(width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, 32), nn.LeakyReLU(0.2), nn.Linear(32, outputs))


def _batches(problem: Problem) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    source, target = torch.tensor(problem.source.latents), torch.tensor(problem.target.latents)
    source, target = ((each - source.mean(0)) / source.std(0) for each in (source, target))
    labels, size = torch.tensor(problem.source.labels), problem.config.batch_size
    for _ in range(problem.config.steps):
        rows = torch.randint(len(source), [size])
        yield source[rows], labels[rows], target[torch.randint(len(target), [size])]


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    loss.item()


def wdirl(problem: Problem) -> None:
    head, logits = head_of(problem.width), nn.Parameter(torch.zeros(2))
    optimiser = torch.optim.AdamW([*head.parameters(), logits])
    for source, labels, target in _batches(problem):
        ours, theirs, shares = head[0](source), head[0](target), logits.softmax(0)

        def mixed(values: Tensor, labels: Tensor = labels, shares: Tensor = shares) -> Any:
            return sum(shares[label] * values[labels == label].mean(0) for label in range(2))

        mean = mixed(ours)
        loss = cross_entropy(head[1](ours), labels) + (mean - theirs.mean(0)).norm()
        for power in range(2, 6):
            moments = mixed((ours - mean) ** power), ((theirs - theirs.mean(0)) ** power).mean(0)
            loss = loss + (moments[0] - moments[1]).norm()
        _descend(optimiser, loss)


def c_cyclegan(problem: Problem) -> None:
    width, head = problem.width, head_of(problem.width)
    generators = nn.ModuleList([_small(width, width), _small(width, width)])
    judges, averaged = nn.ModuleList([_small(width, 2), _small(width, 2)]), copy.deepcopy(head)
    judging = torch.optim.AdamW(judges.parameters())
    generating = torch.optim.AdamW([*generators.parameters(), *head.parameters()])

    def moved(side: int, rows: Tensor) -> Any:
        change, allowed = generators[side](rows), 0.25 * rows.detach().norm(dim=1, keepdim=True)
        return rows + change * allowed / change.norm(dim=1, keepdim=True).maximum(allowed)

    def judged(side: int, rows: Tensor, classes: Tensor) -> Any:
        return judges[side](rows).gather(1, classes[:, None])[:, 0]

    for step, (source, labels, target) in enumerate(_batches(problem), start=1):
        rows, classes = (source, target), (labels, head(target).argmax(1))
        loss = torch.zeros([])
        for side in (0, 1):
            fake = judged(side, moved(side, rows[side]).detach(), classes[side])
            real = judged(side, rows[1 - side], classes[1 - side])
            weights = logsigmoid(fake.detach()).softmax(0)
            loss = loss - logsigmoid(real).mean() - weights @ logsigmoid(-fake)
        _descend(judging, loss)
        made = [moved(side, rows[side]) for side in (0, 1)]
        loss = (cross_entropy(head(made[0]), labels) + cross_entropy(head(source), labels)) / 2
        for side in (0, 1):
            fake = judged(side, made[side], classes[side])
            loss = loss - logsigmoid(fake.detach()).softmax(0) @ logsigmoid(fake)
            loss = loss + (moved(1 - side, made[side]) - rows[side]).abs().mean()
        _descend(generating, loss)
        with torch.no_grad():
            for mean, weight in zip(averaged.parameters(), head.parameters(), strict=True):
                mean += (weight - mean) / step


def autoencoder(reader: Reader, tokens: Tokens, steps: int, batch_size: int) -> int:
    """Padded batches, and a decoder that goes word by word. Returns the tokens that it read."""
    writer, read = Writer(reader.embedding.weight), 0
    parameters = [*reader.lstm.parameters(), *writer.parameters()]
    optimiser, random = torch.optim.Adam(parameters), np.random.default_rng(0)
    for _ in range(steps):
        texts = [torch.tensor(tokens[row]).long() for row in random.choice(len(tokens), batch_size)]
        ids, lengths = nn.utils.rnn.pad_sequence(texts, True), torch.tensor([*map(len, texts)])
        packed = nn.utils.rnn.pack_padded_sequence(reader.embedding(ids), lengths, True, False)
        _, (states, _) = reader.lstm(packed)
        memory = writer.start(torch.cat([states[-2], states[-1]], dim=1))[None]
        state, word, outputs = (memory.tanh(), memory), torch.zeros_like(ids[:, 0]), []
        for at in range(ids.shape[1]):
            output, state = writer.lstm(writer.embedding(word[:, None]), state)
            outputs.append(output)
            guess = writer.softmax.head(output[:, 0].detach())[:, : writer.softmax.shortlist_size]
            word = torch.where(torch.rand(len(ids)) < 0.5, ids[:, at], guess.argmax(1))
        mask = torch.arange(ids.shape[1]) < lengths[:, None]
        optimiser.zero_grad()
        writer.softmax(torch.cat(outputs, dim=1)[mask], ids[mask]).loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        read += int(lengths.sum())
    return read
