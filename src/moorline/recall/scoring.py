"""From features to scores: which passages would be needed, and whether any is."""

from collections.abc import Iterable, Mapping
from functools import cache
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moorline.recall.entries import Floats
from moorline.recall.evidence import Features
from moorline.text.weights import Network, read_weights

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
FLOOR = 0.001
"""The default relevance floor on `Hit.score`."""

_LINE_TOKENS = 3

# On kinds of conversation that they were not fitted on, the networks order passages well but are
# too sure of the rest. So when none stands out, this many tokens of runners-up stay over the floor.
_DOUBT_TOKENS = 2500
# In a short history that would be all of it. There the doubt fades, and the floor rises:
# less for material, which is there to be consulted, and for a turn that shares a word.
_LONG_HISTORY_TOKENS, _HIGHEST_FLOOR = 6000, 0.02


class Scores(NamedTuple):
    relevance: Floats
    value: Floats
    """The packing order: probability for each token spent."""


@cache
def networks() -> Mapping[str, Network]:
    """By name: "words" for passages without vectors, "meaning" for those with, and their gates."""
    return read_weights(WEIGHTS_FILE).networks


def score(
    networks: Mapping[str, Network], features: Features, embedded: NDArray[np.bool_], tokens: Floats
) -> Scores:
    # The words network reads a part of what the meaning network does, so one check serves both.
    networks["meaning" if embedded.any() else "words"].expect(features)
    chances: Floats = np.zeros(len(tokens), np.float32)
    for name, rows in (("words", ~embedded), ("meaning", embedded)):
        if rows.any():
            chances[rows] = networks[name].probabilities(features, len(tokens))[rows]
    gate = networks["meaning gate" if embedded[chances.argmax()] else "words gate"]
    gate.expect(overall := summary(features, chances, gate.features))
    needs_any = gate.probabilities(overall, 1)

    costs = tokens + _LINE_TOKENS
    value = chances / costs
    order = (-value).argsort()
    doubt = np.empty_like(chances)
    fullness = min(costs.sum() / _LONG_HISTORY_TOKENS, 1)
    spare = _DOUBT_TOKENS * np.sqrt(1 - chances.max()) * fullness**3
    doubt[order] = FLOOR * spare / costs[order].cumsum()
    relevance = needs_any * np.maximum(chances, np.minimum(doubt, 10 * FLOOR))
    plausible = np.logical_or(features["material"], features["words"])
    scale = np.where(plausible, fullness**0.5, fullness**2)
    lowered = relevance * np.maximum(scale, FLOOR / _HIGHEST_FLOOR)
    return Scores(np.where(lowered < FLOOR, lowered, relevance), value)


def summary(features: Features, chances: Floats, names: Iterable[str]) -> Features:
    """What a gate reads: the likeliest passage's features, and how likely the passages are."""
    best = chances.argmax()
    known = features | {"best chance": log(chances[best]), "all chances": log(chances.sum())}
    read = ((name, known[name]) for name in names if name in known)
    return {name: x[best] if isinstance(x, np.ndarray) else x for name, x in read}
