"""Training for the drift networks: Adam with dropout, which scikit-learn does not offer."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from moorline.drift.network import Network

BATCH, EPOCHS, RATE = 256, 14, 0.003
INPUT_DROPOUT, HIDDEN_DROPOUT = 0.2, 0.3
DECAY, BUCKET_PENALTY, BUCKET_PACE = 0.05, 5e-5, 5


@dataclass(frozen=True)
class Batch:
    rows: np.ndarray
    grams: csr_array
    shifts: np.ndarray
    importance: np.ndarray

    def __getitem__(self, chosen: np.ndarray) -> "Batch":
        return Batch(*(array[chosen] for array in vars(self).values()))


def train(data: Batch, width: int, seed: int) -> Network:
    """A network for rows as they are. A column that is all zero gets no weight."""
    rng = np.random.default_rng(seed)
    # The floor keeps a rare feature from being blown up.
    mean, scale = data.rows.mean(axis=0), data.rows.std(axis=0) + 0.03
    importance = data.importance / data.importance.mean()
    data = Batch((data.rows - mean) / scale, data.grams, data.shifts, importance)
    count, inputs = data.rows.shape
    parts = [
        rng.normal(size=(inputs, width)) / inputs**0.5 * data.rows.any(axis=0)[:, None],
        np.zeros(width),
        rng.normal(size=width) / width**0.5,
        np.full(1, -1.0),
        np.zeros(data.grams.shape[1]),
    ]
    parts = [part.astype(np.float32) for part in parts]
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in parts]
    batches = [
        chosen
        for _ in range(EPOCHS)
        for chosen in np.array_split(rng.permutation(count), count // BATCH)
    ]
    hidden, hidden_bias, output, bias, buckets = parts
    for step, chosen in enumerate(batches, 1):
        rate = RATE * min(step / 50, 1.01 - step / len(batches))
        slopes = gradients(parts, data[chosen], rng)
        for part, slope, (first, second) in zip(parts, slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            move = first / (np.sqrt(second) + 1e-8)
            part -= rate * (BUCKET_PACE * move if part is buckets else move + DECAY * part)
    unscaled = hidden / scale[:, None]
    return Network(
        np.vstack([unscaled, hidden_bias - mean @ unscaled]), np.append(output, bias), buckets
    )


def gradients(parts: list[np.ndarray], batch: Batch, rng: np.random.Generator) -> list[np.ndarray]:
    """Of the weighted log loss, with some inputs and hidden units dropped."""
    hidden, hidden_bias, output, bias, buckets = parts

    def kept(shape: tuple[int, ...], dropout: float) -> np.ndarray:
        return (rng.random(shape, np.float32) > dropout) / np.float32(1 - dropout)

    rows = batch.rows * kept(batch.rows.shape, INPUT_DROPOUT)
    sums = rows @ hidden + hidden_bias
    gates = (sums > 0) * kept(sums.shape, HIDDEN_DROPOUT)
    active = sums * gates
    logits = active @ output + bias + batch.grams @ buckets
    errors = ((1 + np.tanh(logits / 2)) / 2 - batch.shifts) * batch.importance / len(rows)
    blame = errors[:, None] * output * gates
    return [
        rows.T @ blame,
        blame.sum(axis=0),
        active.T @ errors,
        errors.sum(keepdims=True),
        batch.grams.T @ errors + BUCKET_PENALTY * buckets,
    ]


def blend(members: list[tuple[float, Network]]) -> Network:
    """Networks side by side in one, which gives the weighted sum of their log odds."""
    outputs = [share * member.output for share, member in members]
    return Network(
        np.hstack([member.hidden for _, member in members]),
        np.concatenate([*(output[:-1] for output in outputs), sum(o[-1:] for o in outputs)]),
        sum(share * member.buckets for share, member in members),
    )
