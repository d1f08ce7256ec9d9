"""Teaches a student the model's answers on the target's and the sources' text."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor, nn

from sentishift.auto.situation import Rows
from sentishift.checkpoint import Checkpoint
from sentishift.classifier import Array
from sentishift.committee import Committee
from sentishift.data.holdout import lots
from sentishift.data.records import Tokens
from sentishift.encoders import open_encoder
from sentishift.encoders.sequences import padded
from sentishift.hardware import seeded
from sentishift.progress import progress
from sentishift.student import WIDTH, Reader, Student
from sentishift.trust.calibration import calibrate

WORD_VECTORS = "network/embeddings.word_embeddings.weight"
FEWEST_ROWS, CHECKED_SHARE, CHECKED_ROWS = 400, 0.2, 600
EPOCHS, MOST_STEPS, BATCH_SIZE = 6, 1500, 64
LEARNING_RATE, WEIGHT_DECAY, DROPOUT = 4e-3, 0.05, 0.2
TEMPERATURE = 2


@dataclass(frozen=True, eq=False)
class Distilled:
    student: Student
    answers: float
    """The share of the target's rows that it is sure of."""
    loss: float
    """The accuracy that this costs, if the teacher's probabilities are right."""


def distil(
    teacher: Committee, encoder: Checkpoint, target: Rows, sources: Rows, loss: float, seed: int
) -> Distilled | None:
    """None if the encoder has no word pieces, or the target too few rows to check a student on."""
    is_checked = lots(target.texts) < min(CHECKED_SHARE, CHECKED_ROWS / len(target))
    if WORD_VECTORS not in encoder.tensors or is_checked.sum() < FEWEST_ROWS * CHECKED_SHARE:
        return None
    taught = [target.take(np.flatnonzero(~is_checked)), sources]
    checked, tokenizer = target.take(np.flatnonzero(is_checked)), encoder.without("network")
    tokens = open_encoder(tokenizer).tokenise([text for rows in taught for text in rows.texts])
    logits = np.vstack([teacher.logits(rows.latents, rows.texts) for rows in taught])
    with seeded(seed):
        vectors, reader = _fitted(torch.tensor(encoder.tensors[WORD_VECTORS]), tokens, logits)

    beliefs = teacher.predict_proba(checked.latents, checked.texts)
    raw = Student.of(tokenizer, vectors, reader, 0).logits(checked.texts)
    calibration = calibrate(raw, beliefs)
    with torch.no_grad():
        reader.output.weight.mul_(calibration.slope)
        reader.output.bias.copy_(torch.tensor(calibration(reader.output.bias.numpy())))
    sure_from, answers, lost = _threshold(softmax(calibration(raw), axis=1), beliefs, loss)
    return Distilled(Student.of(tokenizer, vectors, reader, sure_from), answers, lost)


def _threshold(ours: Array, beliefs: Array, allowed: float) -> tuple[float, float, float]:
    """It answers from its surest row down, until the expected loss would pass `allowed`."""
    order = np.argsort(-ours.max(axis=1), kind="stable")
    regrets = beliefs.max(axis=1) - beliefs[np.arange(len(ours)), ours.argmax(axis=1)]
    losses = np.append(0, np.cumsum(regrets[order])) / len(ours)
    count = int(np.searchsorted(losses, allowed, side="right")) - 1
    sure_from = float(ours[order[count - 1]].max()) if count else 2.0
    return sure_from, count / len(ours), float(losses[count])


def _fitted(pieces: Tensor, tokens: Tokens, logits: Array) -> tuple[Tensor, Reader]:
    """Tokens get a projection of the encoder's own vectors, so unseen words have some too."""
    pieces = nn.functional.normalize(pieces - pieces.mean(dim=0)) * pieces.shape[1] ** 0.5 / 2
    projection, reader = nn.Linear(pieces.shape[1], WIDTH), Reader(logits.shape[1])
    wanted = torch.tensor(softmax(logits / TEMPERATURE, axis=1), dtype=torch.float32)
    by_length = np.argsort([len(ids) for ids in tokens], kind="stable")
    batches = np.array_split(by_length, -(-len(tokens) // BATCH_SIZE))
    turns = torch.cat([torch.randperm(len(batches)) for _ in range(EPOCHS)])[:MOST_STEPS].tolist()
    parameters = [*projection.parameters(), *reader.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, len(turns))
    for turn in progress(turns, "Teaching the student"):
        ids, mask = map(torch.from_numpy, padded([tokens[row] for row in batches[turn]]))
        used, places = ids.unique(return_inverse=True)
        vectors = nn.functional.embedding(places, projection(pieces[used]))
        answers = reader(nn.functional.dropout(vectors, DROPOUT), mask)
        optimiser.zero_grad()
        nn.functional.cross_entropy(answers, wanted[batches[turn]]).backward()
        optimiser.step()
        schedule.step()
    return projection(pieces).detach(), reader
