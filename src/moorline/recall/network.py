"""The small fitted networks that turn features into scores. tuning/recall.py fits them."""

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
    """Features are held to the range seen in fitting, so that it never extrapolates.

    Each layer is a matrix whose last row is the bias.
    """

    features: Sequence[str]
    low: Floats
    high: Floats
    layers: Sequence[Floats]

    def __call__(self, features: Mapping[str, Any], rows: int) -> Floats:
        """A probability for each row."""
        units = np.maximum(tabulate(features, self.features, rows), self.low, order="C")
        np.minimum(units, self.high, out=units)
        *hidden, last = self.layers
        for layer in hidden:
            units = np.maximum(np.vecmat(units, layer[:-1]) + layer[-1], 0)
        logits = units @ last[:-1] + last[-1]
        probabilities: Floats = 1 / (1 + np.exp(np.minimum(-logits, 30)))
        return probabilities


def tabulate(features: Mapping[str, Any], names: Sequence[str], rows: int) -> Floats:
    """A row for each candidate and a column for each name."""
    table = np.empty((len(names), rows), np.float32)
    for column, name in enumerate(names):
        table[column] = features[name]
    return table.T


@cache
def networks() -> dict[str, Network]:
    """By name: "words" for passages without vectors, "meaning" for those with, and their gates."""
    return {
        name: Network(
            fitted["features"],
            np.array(fitted["low"], np.float32),
            np.array(fitted["high"], np.float32),
            [np.array(layer, np.float32) for layer in fitted["layers"]],
        )
        for name, fitted in json.loads(WEIGHTS.read_bytes()).items()
    }
