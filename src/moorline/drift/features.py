"""The numbers that a shift is judged by. Turns come newest first, and there is at least one."""

from collections.abc import Sequence
from itertools import chain
from math import log1p
from typing import Literal, TypeAlias

import numpy as np

from moorline.drift.cues import CUES, VAGUE_TERMS, Wording, read
from moorline.drift.turn import Turn
from moorline.text.embedding import Vectors

Evidence: TypeAlias = Literal["words", "vectors", "minilm"]

_EDGE_TERMS = 100
_CONTEXT_RANK = 16
_OPENINGS = ("pronoun", "pointer", "link", "edit", "assent", "dissent", "feeling", "greeting", "me")
_LAST_TURN_CUES = ("thanks", "farewell", "greeting", "dissent", "assent", "you", "me", "know")


def subject(turn: Turn) -> set[str]:
    """The terms that may say what a turn is about, from both ends of a long one."""
    if len(turn.terms) <= 2 * _EDGE_TERMS:
        return set(turn.terms) - VAGUE_TERMS
    return set(chain(turn.terms[:_EDGE_TERMS], turn.terms[-_EDGE_TERMS:])) - VAGUE_TERMS


def word_features(message: Turn, wording: Wording, turns: Sequence[Turn]) -> list[float]:
    """How the message and the turn before it are worded, and which words the message repeats."""
    last = read(turns[0].text)
    return [
        *(min(wording.cues.get(cue, 0), 2) for cue in CUES),
        *(wording.opening == cue for cue in _OPENINGS),
        *_shape(wording),
        *(cue in last.cues for cue in _LAST_TURN_CUES),
        *_shape(last),
        *_overlap(subject(message), [subject(turn) for turn in turns]),
        log1p(min(len(message.text), 600)),
        log1p(min(len(turns[0].text), 600)),
        log1p(min(len(turns[:2][-1].text), 600)),
        log1p(len(turns)),
        turns[0].text[-40:].rstrip().endswith(":"),
    ]


def _shape(wording: Wording) -> list[float]:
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


def cosines(vector: Vectors, before: Vectors) -> tuple[Vectors, Vectors]:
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


def relative(to_message: Vectors, coherence: Vectors) -> Vectors:
    """Distances as multiples of the conversation's usual step, which any embedder can supply.

    Embedders differ in the cosine they give to unrelated texts, and the ratio cancels that out.
    """
    distances = np.maximum(1 - np.concatenate([to_message, coherence[1:]]), 1e-3)
    ratios: Vectors = np.log(distances / max(1 - coherence[0], 1e-3)).clip(-2, 2)
    return ratios


def inputs(
    message: Turn, wording: Wording, turns: Sequence[Turn], basis: Vectors | None
) -> tuple[Evidence, Vectors]:
    """The best kind of evidence these turns offer, and its features.

    `basis` holds the main directions of the default embedder's space; None for any other embedder.
    """
    words = np.array(word_features(message, wording, turns), np.float32)
    vector = message.vector
    embedded = [turn.vector for turn in turns if turn.vector is not None]
    # Without the last exchange, vectors would compare the message with an older topic only.
    if vector is None or all(turn.vector is None for turn in turns[:2]):
        return "words", words
    before = np.array(embedded, np.float32)
    to_message, coherence = cosines(vector, before)
    missing = np.array([turn.vector is None for turn in (turns[0], turns[:2][-1])], np.float32)
    parts = [words, missing, relative(to_message, coherence)]
    if basis is None or len(vector) != len(basis):
        return "vectors", np.concatenate(parts)
    now, last, exchange = vector @ basis, before[0] @ basis, before[:2].mean(axis=0) @ basis
    parts += [to_message, coherence, now, last[:_CONTEXT_RANK], (now * exchange)[:_CONTEXT_RANK]]
    return "minilm", np.concatenate(parts)
