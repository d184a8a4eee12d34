"""The fitted weights: one small network for each kind of evidence. tuning/drift.py writes them."""

from dataclasses import dataclass
from functools import cache
from math import tanh
from pathlib import Path
from typing import get_args

import numpy as np

from moorline.drift.features import Evidence
from moorline.text.embedding import Vectors

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True)
class Network:
    """One hidden layer. The last row of `hidden` and the last entry of `output` are biases."""

    hidden: Vectors
    output: Vectors

    def probability(self, features: Vectors) -> float:
        active = np.maximum(features @ self.hidden[:-1] + self.hidden[-1], 0)
        logit = float(active @ self.output[:-1] + self.output[-1])
        return (1 + tanh(logit / 2)) / 2  # The logistic function, in a form that cannot overflow.


@dataclass(frozen=True)
class Weights:
    basis: Vectors
    networks: dict[Evidence, Network]

    def save(self) -> None:
        arrays = {"basis": self.basis}
        for evidence, network in self.networks.items():
            arrays |= {f"{evidence}.hidden": network.hidden, f"{evidence}.output": network.output}
        np.savez_compressed(WEIGHTS_FILE, allow_pickle=False, **arrays)


@cache
def weights() -> Weights:
    with np.load(WEIGHTS_FILE) as arrays:
        networks = {
            evidence: Network(arrays[f"{evidence}.hidden"], arrays[f"{evidence}.output"])
            for evidence in get_args(Evidence)
        }
        return Weights(arrays["basis"], networks)
