"""What a topic is about, what to call it, and whether a message takes it up again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from moorline.drift.features import subject
from moorline.drift.keywords import keywords
from moorline.drift.turn import Turn
from moorline.text.embedding import Vectors, unit

_LABEL_TURNS = 6
_FIT = np.array([1.5, 1], np.float32)
_ANNOUNCED_FIT = 0.25
_SILENT_FIT = 0.6


@dataclass(frozen=True, slots=True, eq=False)
class Topic:
    """An earlier topic. `terms` counts the turns that use each term; build one with `profile`."""

    id: str
    label: str
    terms: Counter[str]
    vector: Vectors | None = None


def profile(id: str, turns: Sequence[Turn]) -> Topic:
    """Sum up the `turns` of one topic, oldest first."""
    counts: Counter[str] = Counter()
    for turn in turns:
        counts.update(subject(turn))
    vectors = [turn.vector for turn in turns if turn.vector is not None]
    vector = unit(np.sum(vectors, axis=0)) if vectors else None
    return Topic(id, label(turn.text for turn in turns[:_LABEL_TURNS]), counts, vector)


def label(texts: Iterable[str]) -> str:
    """A few telling words, spelled as in `texts`. The first text counts most."""
    return keywords(texts, 3)


def resumed(message: Turn, earlier: Sequence[Topic], announced: bool) -> Topic | None:
    """The topic that `message` takes up again. An `announced` return needs less proof."""
    if not earlier:
        return None
    fits = closeness(message, earlier) @ _FIT
    best = len(fits) - 1 - int(np.argmax(fits[::-1]))  # The latest of equals.
    return earlier[best] if fits[best] >= (_ANNOUNCED_FIT if announced else _SILENT_FIT) else None


def closeness(message: Turn, earlier: Sequence[Topic]) -> Vectors:
    """For each topic: how much of the message's vocabulary it holds, and their cosine."""
    said = subject(message)
    table = np.zeros((len(earlier), 2), np.float32)
    shared = [said & topic.terms.keys() for topic in earlier]
    spread = Counter(term for terms in shared for term in terms)
    for row, topic, terms in zip(table, earlier, shared, strict=True):
        row[0] = sum(min(topic.terms[t], 3) / 3 / sqrt(spread[t]) for t in terms) / (len(said) + 1)
        if message.vector is not None and topic.vector is not None:
            row[1] = message.vector @ topic.vector
    return table
