"""The fitted weights: one small network for each kind of evidence. tuning/drift.py writes them."""

from dataclasses import dataclass, fields
from functools import cache
from math import sqrt, tanh
from pathlib import Path

import numpy as np

from moorline.drift.features import GROUPS, Evidence
from moorline.embed.embedder import Vectors

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True)
class Network:
    """One hidden layer over a row of features, plus a weight for each bucket of words.

    The last row of `hidden` and the last entry of `output` are biases.
    """

    hidden: Vectors
    output: Vectors
    buckets: Vectors

    def probability(self, row: Vectors, grams: list[int]) -> float:
        active = np.maximum(row @ self.hidden[:-1] + self.hidden[-1], 0)
        logit = float(active @ self.output[:-1] + self.output[-1])
        logit += float(self.buckets[grams].sum()) * gram_weight(grams)
        return (1 + tanh(logit / 2)) / 2  # The logistic function, in a form that cannot overflow.


def gram_weight(grams: list[int]) -> float:
    """What each of a message's grams counts for, so that a long one is not judged more harshly."""
    return 1 / sqrt(len(grams) + 4)


@dataclass(frozen=True)
class Weights:
    basis: Vectors
    networks: dict[Evidence, Network]

    def save(self) -> None:
        arrays = {"basis": self.basis}
        for evidence, network in self.networks.items():
            arrays |= {f"{evidence}.{part}": array for part, array in vars(network).items()}
        halved = {name: array.astype(np.float16) for name, array in arrays.items()}
        np.savez_compressed(WEIGHTS_FILE, allow_pickle=False, **halved)


@cache
def weights() -> Weights:
    with np.load(WEIGHTS_FILE) as stored:
        arrays = {name: stored[name].astype(np.float32) for name in stored}
    networks = {
        evidence: Network(*(arrays[f"{evidence}.{part.name}"] for part in fields(Network)))
        for evidence in GROUPS
    }
    return Weights(arrays["basis"], networks)
