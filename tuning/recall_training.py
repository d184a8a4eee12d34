"""Fits an ensemble of small networks at once, by Adam on a weighted logistic loss."""

import numpy as np
from numpy.typing import NDArray

from moorline.recall.entries import Floats

MEMBERS, UNITS, BATCH = 4, 16, 512
RATE, DROPOUT = 0.006, 0.05


def fit_layers(
    table: Floats,
    labels: NDArray[np.bool_],
    weights: Floats,
    shares: Floats,
    epochs: int,
    penalty: float,
) -> list[Floats]:
    """One network that averages the members, with their hidden units side by side.

    Each epoch draws a row with the chance in `shares`, and makes up for that in its weight.
    """
    chance = np.random.default_rng(0)
    likely = table[chance.random(len(table)) < shares]
    mean, spread = likely.mean(axis=0), np.maximum(likely.std(axis=0), 0.1)
    weights = (weights / shares * len(likely) / weights.sum() / BATCH)[:, None].astype(np.float32)

    inputs, width = table.shape[1], MEMBERS * UNITS
    hidden = chance.standard_normal((inputs, width), np.float32) * (2 / (inputs + UNITS)) ** 0.5
    output = chance.standard_normal(width, np.float32) * (0.5 / UNITS) ** 0.5
    hidden_bias, output_bias = np.zeros(width, np.float32), np.full(MEMBERS, -1, np.float32)
    member_of = np.eye(MEMBERS, dtype=np.float32).repeat(UNITS, axis=0)
    adam = _Adam([hidden, hidden_bias, output, output_bias], epochs * len(likely) // BATCH)

    for _ in range(epochs):
        drawn = chance.permutation(np.flatnonzero(chance.random(len(table)) < shares))
        for rows in np.array_split(drawn, -(-len(drawn) // BATCH)):
            # Some evidence is missing or misleading in a new kind of conversation.
            kept = (chance.random(inputs) > DROPOUT) / (spread * (1 - DROPOUT))
            batch = (table[rows] - mean) * kept.astype(np.float32)
            units, outputs = (
                np.maximum(batch @ hidden + hidden_bias, 0),
                member_of * output[:, None],
            )
            odds = np.exp(np.minimum(units @ outputs + output_bias, 30))
            errors = weights[rows] * (odds / (1 + odds) - labels[rows, None])
            blame = errors @ outputs.T * (units > 0)
            adam.step(
                batch.T @ blame + penalty * hidden,
                blame.sum(axis=0),
                (units.T @ errors * member_of).sum(axis=1) + penalty * output,
                errors.sum(axis=0),
            )
    last = np.append(output / MEMBERS, output_bias.mean())
    # The layer was fitted on standardised features, and will read them as they are.
    hidden /= spread[:, None]
    return [np.vstack([hidden, hidden_bias - mean @ hidden]), last]


class _Adam:
    """Changes `arrays` in place. The rate falls to almost nothing over the second half."""

    def __init__(self, arrays: list[Floats], steps: int) -> None:
        self._state = [(array, np.zeros_like(array), np.zeros_like(array)) for array in arrays]
        self._steps, self._taken = steps, 0

    def step(self, *gradients: Floats) -> None:
        self._taken += 1
        rate = RATE * min(max(2 * (1 - self._taken / self._steps), 0.02), 1)
        rate *= (1 - 0.99**self._taken) ** 0.5 / (1 - 0.9**self._taken)
        for (array, first, second), gradient in zip(self._state, gradients, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            array -= rate * first / (np.sqrt(second) + 1e-8)
