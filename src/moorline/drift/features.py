"""The numbers that a shift is judged by. Turns come newest first, and there is at least one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, product
from math import log1p
from typing import Literal, TypeAlias
from zlib import crc32

import numpy as np

from moorline.drift.cues import CUES, SurfaceCues
from moorline.drift.turn import Turn, leading
from moorline.embed.embedder import Vectors

Evidence: TypeAlias = Literal["words", "vectors", "minilm"]

GROUPS: dict[Evidence, tuple[str, ...]] = {
    "words": ("wording", "overlap"),
    "vectors": ("wording", "overlap", "ratios"),
    "minilm": ("wording", "overlap", "ratios", "cosines", "directions"),
}
BUCKETS = 1 << 14
DIRECTIONS = 48

_OPENINGS = ("pronoun", "pointer", "link", "edit", "assent", "dissent", "feeling", "greeting", "me")
_LAST_TURN_CUES = ("thanks", "farewell", "greeting", "dissent", "assent", "you", "me", "know")
_LAST_TURN_UNITS = 30


def _each(*choices: Sequence[str]) -> list[str]:
    return [" ".join(words) for words in product(*choices)]


_SHAPE = ("length", "substance", "density", "numbers", "names", "code", "clauses", "asks", "ends ?")
_LIKENESS = [
    *_each(["to"], ("turn 1", "turn 2", "turn 3", "turn 4", "best of 2", "best of 4", "best")),
    *("to mean of 4", "to mean", "to worst", "mean step", "among all", "last step", "worst step"),
    *("turn 1 to older", "turn 2 to older"),
]
# The weight file is checked against these names. Keep them in the order of the functions below.
COLUMNS = {
    "wording": [
        *_each(["says"], CUES),
        *_each(["opens with"], _OPENINGS),
        *("points back", *_SHAPE),
        *_each(["last turn says"], _LAST_TURN_CUES),
        *_each(["last turn"], _SHAPE),
        *("characters", "turn 1 characters", "turn 2 characters", "turns"),
    ],
    "overlap": [
        *_each(("turn 1", "turn 2", "last 2", "last 4", "all"), ("share", "repeated", "new")),
        *("thread", "share of thread", "from thread", "share of echo"),
        *("share of turn 1", "share of turn 2", "turns touched"),
        *_each(("named in", "looks back past"), ("last 2", "last 4", "older")),
    ],
    "ratios": [*(f"ratio {name}" for name in _LIKENESS if name != "mean step"), "unembedded"],
    "cosines": _each(["cosine"], _LIKENESS),
    "directions": _each(("message", "turn 1", "product"), [f"{n}" for n in range(DIRECTIONS)]),
}
NAMES: dict[str, tuple[str, ...]] = {
    evidence: (*chain(*(COLUMNS[group] for group in groups)), f"{BUCKETS} buckets")
    for evidence, groups in GROUPS.items()
}


@dataclass(frozen=True, slots=True)
class Features:
    evidence: Evidence
    """The best kind that the turns offer."""
    groups: dict[str, Vectors]
    grams: list[int]
    """Hash buckets of the message's words and word pairs, and of the words just before it."""

    def row(self, evidence: Evidence) -> Vectors:
        return np.concatenate([self.groups[name] for name in GROUPS[evidence]])


def describe(message: Turn, turns: Sequence[Turn], basis: Vectors | None) -> Features:
    """`basis` holds the main directions of the default embedder's space; None for any other."""
    grams = _grams(message.wording, turns[0].wording)
    before = [turn.subject for turn in turns]
    overlap = _overlap(message.subject, before) + _named(message, before)
    groups = {
        "wording": np.array(_wording(message, turns), np.float32),
        "overlap": np.array(overlap, np.float32),
    }
    vector = message.vector
    # Without the last exchange, vectors would compare the message with an older topic only.
    if vector is None or all(turn.vector is None for turn in turns[:2]):
        return Features("words", groups, grams)
    embedded = np.array([turn.vector for turn in turns if turn.vector is not None], np.float32)
    to_message, coherence = _cosines(vector, embedded)
    groups["ratios"] = np.append(_ratios(to_message, coherence), turns[0].vector is None)
    if basis is None or len(vector) != len(basis):
        return Features("vectors", groups, grams)
    now, exchange = vector @ basis, embedded[:2] @ basis
    groups["cosines"] = np.concatenate([to_message, coherence])
    groups["directions"] = np.concatenate([now, exchange[0], now * exchange.mean(axis=0)])
    return Features("minilm", groups, grams)


def _grams(wording: SurfaceCues, last: SurfaceCues) -> list[int]:
    grams = chain(
        wording.units,
        map(" ".join, pairwise(["^", *wording.units, "$"])),
        map("<".__add__, last.units[-_LAST_TURN_UNITS:]),
    )
    return sorted({crc32(gram.encode()) % BUCKETS for gram in grams})


def _wording(message: Turn, turns: Sequence[Turn]) -> list[float]:
    wording, last = message.wording, turns[0].wording
    return [
        *(min(wording.cues.get(cue, 0), 2) for cue in CUES),
        *(wording.opening == cue for cue in _OPENINGS),
        wording.antecedents is not None and wording.antecedents <= 1,
        *_shape(wording),
        *(cue in last.cues for cue in _LAST_TURN_CUES),
        *_shape(last),
        *(log1p(min(len(turn.text), 600)) for turn in (message, turns[0], turns[:2][-1])),
        log1p(len(turns)),
    ]


def _shape(wording: SurfaceCues) -> list[float]:
    return [
        log1p(wording.length),
        log1p(wording.substance),
        wording.substance / (wording.length + 1),
        log1p(wording.numbers),
        min(wording.names, 2),
        min(wording.code, 3),
        log1p(wording.clauses),
        min(wording.questions, 2),
        wording.ends_asking,
    ]


def _overlap(said: set[str], before: list[set[str]]) -> list[float]:
    shared = [said & earlier for earlier in before]
    size = len(said) + 1
    features = []
    for span in (slice(1), slice(1, 2), slice(2), slice(4), slice(None)):
        repeated = len(set().union(*shared[span]))
        features += [repeated / size, log1p(repeated), log1p(len(said) - repeated)]
    # Words that several turns use are the thread of the conversation.
    thread = before[0].union(*before[1:2]) & set().union(*before[2:])
    echo = before[0] & before[:2][-1]
    features += [
        log1p(len(thread)),
        len(said & thread) / (len(thread) + 1),
        log1p(len(said & thread)),
        len(said & echo) / (len(echo) + 1),
        len(shared[0]) / (len(before[0]) + 1),
        len(shared[:2][-1]) / (len(before[:2][-1]) + 1),
        sum(map(bool, shared[:4])) / len(shared[:4]),
    ]
    return features


def _named(message: Turn, before: list[set[str]]) -> list[float]:
    """Where the message's first terms were last heard. "Back to the ..." names its topic first."""
    named = leading(message, 3)
    shares = [
        sum(any(term in earlier for earlier in before[span]) for term in named) / (len(named) or 1)
        for span in (slice(2), slice(4), slice(4, None))
    ]
    return [*shares, *(message.wording.looks_back * (1 - 2 * share) for share in shares)]


def _cosines(vector: Vectors, before: Vectors) -> tuple[Vectors, Vectors]:
    """The message's similarities to the turns `before` it, and theirs to each other, summed up."""
    near = (before @ vector).tolist()
    among = before @ before.T
    count = len(near)
    chained = np.diagonal(among, 1).tolist() or [0.5]
    to_message = [
        *(near[min(lag, count - 1)] for lag in range(4)),
        *(max(near[:span]) for span in (2, 4, count)),
        *(sum(near[:span]) / len(near[:span]) for span in (4, count)),
        min(near),
    ]
    coherence = [
        sum(chained) / len(chained),
        (among.sum() - among.trace()) / (count * (count - 1)) if count > 1 else 0.5,
        chained[0],
        min(chained),
        among[0, 2:].max() if count > 2 else chained[0],
        among[1, 2:].max() if count > 2 else chained[0],
    ]
    return np.array(to_message, np.float32), np.array(coherence, np.float32)


def _ratios(to_message: Vectors, coherence: Vectors) -> Vectors:
    """Distances as multiples of the conversation's usual step, which any embedder can supply.

    Embedders differ in the cosine they give to unrelated texts, and the ratio cancels that out.
    """
    distances = np.maximum(1 - np.concatenate([to_message, coherence[1:]]), 1e-3)
    ratios: Vectors = np.log(distances / max(1 - coherence[0], 1e-3)).clip(-2, 2)
    return ratios
