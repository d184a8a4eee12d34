"""The small fitted networks that turn features into a probability. See tuning/recall.py."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from moorline.recall.entries import Floats

WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Network:
    """One hidden layer. Features are held to the range seen in fitting, so it never extrapolates."""

    features: Sequence[str]
    low: Floats
    high: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def __call__(self, table: Floats) -> Floats:
        units = table.clip(self.low, self.high) @ self.hidden + self.hidden_bias
        logits = np.maximum(units, 0) @ self.output + self.output_bias
        probabilities: Floats = 1 / (1 + np.exp(-logits.clip(-30, 30)))
        return probabilities


def tabulate(features: Mapping[str, Any], names: Sequence[str], rows: int) -> Floats:
    """A row for each candidate and a column for each name."""
    table = np.empty((len(names), rows), np.float32)
    for column, name in zip(table, names, strict=True):
        column[:] = features[name]
    return table.T


@cache
def networks() -> dict[str, Network]:
    """The fitted networks: "words" for passages without vectors, "meaning" for those with."""
    return {
        name: Network(
            fitted.pop("features"),
            **{key: np.array(values, np.float32) for key, values in fitted.items()},
        )
        for name, fitted in json.loads(WEIGHTS.read_bytes()).items()
    }
