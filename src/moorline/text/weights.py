"""The small fitted network behind recall, drift and facts, and its files. `tuning` writes them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt, tanh
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from moorline.errors import MoorlineError

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Network:
    """Layers over a row of features, plus a weight for each hash bucket of words (a gram).

    The last row of a layer is its bias. Without `hidden` the model is linear.
    """

    features: tuple[str, ...]
    """The names of a row's columns, then of whatever gives the buckets their meaning."""
    output: Array
    hidden: Array | None = None
    buckets: Array | None = None
    limits: Array | None = None
    """The lowest and highest row seen in fitting, if the network is not to extrapolate."""

    def expect(self, computed: Iterable[str]) -> None:
        """Refuse to go on unless these are the features that it was fitted on, in order."""
        if (names := tuple(computed)) != self.features:
            odd = sorted(set(names) ^ set(self.features))
            raise _stale(f"only one side has {odd}" if odd else "their order differs")

    def log_odds(self, rows: Array, grams: Sequence[int] = (), kind: type = np.float32) -> Any:
        """Of one row or many. `grams` go with one row, and are added in floats of that `kind`."""
        inputs = len(self.output if self.hidden is None else self.hidden) - 1
        if rows.shape[-1] != inputs:
            raise _stale(f"it computes {rows.shape[-1]} and they read {inputs}")
        if self.limits is not None:
            rows = np.maximum(rows, self.limits[0], order="C")
            np.minimum(rows, self.limits[1], out=rows)
        if self.hidden is not None:
            # Unlike `@`, `vecmat` stays on one thread, and never waits for the embedder's core.
            rows = np.maximum(np.vecmat(rows, self.hidden[:-1]) + self.hidden[-1], 0)
        odds = rows @ self.output[:-1] + self.output[-1]
        if self.buckets is None:
            return odds
        return odds + self.buckets.take(grams, axis=0).sum(axis=0) * kind(gram_weight(grams))

    def probability(self, row: Array, grams: Sequence[int] = ()) -> float:
        # The logistic function, in a form that cannot overflow.
        return (1 + tanh(float(self.log_odds(row, grams, np.float64)) / 2)) / 2

    def probabilities(self, features: Mapping[str, Any], rows: int) -> Array:
        """One for each row, and never zero, so that it has a logarithm."""
        odds = self.log_odds(tabulate(features, self.features, rows))
        chances: Array = 1 / (1 + np.exp(np.minimum(-odds, 30)))
        return chances


@dataclass(frozen=True)
class Weights:
    """What a weight file holds."""

    networks: Mapping[str, Network]
    seed: int
    sets: Mapping[str, str]
    """The licence of each set that the networks were fitted on."""
    note: str = ""
    arrays: Mapping[str, Array] = field(default_factory=dict)
    """Anything else that was fitted."""


def read_weights(path: Path, expected: Mapping[str, Iterable[str]] | None = None) -> Weights:
    """`expected` names the features of each network, where they are known before its use."""
    with np.load(path) as stored:
        about = json.loads(stored["about"].item())
        arrays = {name: stored[name].astype(np.float32) for name in stored if name != "about"}
    networks = {}
    for name, features in about.pop("features").items():
        keys = [key for key in arrays if key.startswith(f"{name}.")]
        parts = {key.removeprefix(f"{name}."): arrays.pop(key) for key in keys}
        networks[name] = Network(tuple(features), **parts)
    for name, features in (expected or {}).items():
        if name not in networks:
            raise _stale(f"{path} has no network named {name!r}")
        networks[name].expect(features)
    return Weights(networks, **about, arrays=arrays)


def tabulate(features: Mapping[str, Any], names: Sequence[str], rows: int) -> Array:
    """A row for each candidate and a column for each name."""
    table = np.empty((len(names), rows), np.float32)
    for column, name in enumerate(names):
        table[column] = features[name]
    return table.T


def gram_weight(grams: Sequence[int]) -> float:
    """What each of a text's grams counts for, so that a long one is not judged more harshly."""
    return 1 / sqrt(len(grams) + 4)


def _stale(difference: str) -> MoorlineError:
    return MoorlineError(
        f"The weights were fitted on other features than the code computes: {difference}. "
        "Refit them with `python -m tuning DATA`."
    )
