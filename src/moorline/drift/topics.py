"""What a topic is about, what to call it, and whether a message takes it up again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from moorline.drift.keywords import keywords
from moorline.drift.turn import Turn, leading
from moorline.embed.embedder import Vectors, unit

_LABEL_TURNS = 6
_LOOKUPS = 2000  # Terms times topics, so that a long session costs no more than a short one.
_WORDS_SHARE = 0.7
_ANNOUNCED_FIT = 0.12
_SILENT_FIT = 0.28


@dataclass(frozen=True, eq=False)
class Topic:
    """An earlier topic. `terms` counts the turns that use each term; build one with `profile`."""

    id: str
    opening: Sequence[str]
    terms: Counter[str]
    vector: Vectors | None = None

    @cached_property
    def label(self) -> str:
        return label(self.opening)


def profile(id: str, turns: Sequence[Turn]) -> Topic:
    """Sum up the `turns` of one topic, oldest first."""
    counts: Counter[str] = Counter()
    for turn in turns:
        counts.update(turn.subject)
    vectors = [turn.vector for turn in turns if turn.vector is not None]
    vector = unit(np.sum(vectors, axis=0)) if vectors else None
    return Topic(id, [turn.text for turn in turns[:_LABEL_TURNS]], counts, vector)


def label(texts: Iterable[str]) -> str:
    """A few telling words, spelled as in `texts`. The first text counts most."""
    return " ".join(keywords(texts, 3))


def resumed(message: Turn, earlier: Sequence[Topic], announced: bool) -> Topic | None:
    """The topic that `message` takes up again. An `announced` return needs less proof."""
    if not earlier:
        return None
    fits = _shared_vocabulary(message, earlier)
    embedded = [at for at, topic in enumerate(earlier) if topic.vector is not None]
    if message.vector is not None and embedded:
        # A topic still waiting for its vector is judged by its words alone.
        cosines = np.array([earlier[at].vector for at in embedded]) @ message.vector
        fits[embedded] = _WORDS_SHARE * fits[embedded] + (1 - _WORDS_SHARE) * cosines
    best = len(fits) - 1 - int(np.argmax(fits[::-1]))  # The latest of equals.
    return earlier[best] if fits[best] >= (_ANNOUNCED_FIT if announced else _SILENT_FIT) else None


def _shared_vocabulary(message: Turn, earlier: Sequence[Topic]) -> Vectors:
    """How much of the message each topic holds. Terms it dwells on, and others lack, count most."""
    said = leading(message, max(_LOOKUPS // len(earlier), 4))
    vocabularies = [topic.terms for topic in earlier]
    uses = np.zeros((len(said), len(earlier)), np.float32)
    for row, term in zip(uses, said, strict=True):
        holders = [at for at, counts in enumerate(vocabularies) if term in counts]
        row[holders] = [vocabularies[at][term] for at in holders]
    spread = np.maximum(np.count_nonzero(uses, axis=1, keepdims=True), 1)
    shares: Vectors = np.sqrt(np.minimum(uses, 2) / 2 / spread).sum(axis=0) / (len(said) + 1)
    return shares
