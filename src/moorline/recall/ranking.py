"""Ranks candidates by how likely a message is to need them, for what they cost."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import repeat
from math import log
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.recall.candidates import Candidates
from moorline.recall.entries import Floats, Query
from moorline.recall.evidence import Evidence, Features
from moorline.recall.features import meaning_features, word_features
from moorline.recall.matching import gist
from moorline.recall.pool import Pool
from moorline.text.terms import terms, words
from moorline.text.weights import Network, read_weights

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
FLOOR = 0.001
"""The default relevance floor on `Hit.score`."""

_LINE_TOKENS = 3

# On unfamiliar chats the networks order passages well, but give the runners-up too low a score.
# So when no passage stands out, this many tokens of runners-up are kept above the floor.
_DOUBT_TOKENS = 2500
# Short chats get a stricter cut-off, or most of the chat would be recalled. It is less strict
# for documents, and for turns that share a word with the question.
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


@dataclass(slots=True)
class Hit:
    """A passage. `score` is roughly the chance that it is needed, `value` the order to pack in."""

    source: int
    slot: int
    passage: int
    score: float
    value: float
    _explain: Callable[[int], Phrase] = field(repr=False, compare=False)
    _at: int = field(repr=False, compare=False)

    @property
    def why(self) -> Phrase:
        """A few words for the trace. Safe to read after the index has changed."""
        return self._explain(self._at)


def rank(query: Query, sources: Sequence[Candidates], limit: int = 200) -> list[Hit]:
    """The candidates that bear most on `query`, best first by `value`.

    The first source is the conversation that the query continues. A passage that has no vectors
    yet is judged by its words.
    """
    pool = Pool(sources)
    if not pool.size:
        return []
    evidence = Evidence(query, pool)
    chosen, features = evidence.chosen, features_of(evidence)
    scores = score(networks(), features, pool.embedded[chosen], pool.tokens[chosen])
    order = np.lexsort((-chosen, -scores.value))[:limit]
    columns = (column[order].tolist() for column in (*pool.locate(chosen), *scores))
    return list(map(Hit, *columns, repeat(_Reasons(evidence, features).of), order.tolist()))


def features_of(evidence: Evidence) -> Features:
    features = word_features(evidence)
    if evidence.vector is None or not evidence.pool.embedded[evidence.chosen].any():
        return features
    return features | meaning_features(evidence, evidence.vector)


class _Reasons:
    """Explains hits on demand. It keeps the shortlist's features only, not the index."""

    def __init__(self, evidence: Evidence, features: Features) -> None:
        self._features = features
        self._text = f"{gist(evidence.query.text)}\n{gist(evidence.query.hint)}"
        self._terms = evidence.coverage.terms
        self._masks = evidence.coverage.masks[evidence.chosen]
        self._embedded = evidence.pool.embedded[evidence.chosen]
        self._spellings: dict[str, str] | None = None

    def of(self, at: int) -> Phrase:
        def feature(name: str) -> float:
            return float(np.asarray(self._features[name])[at])

        shared = self._shared_words(int(self._masks[at]))
        beside = max(map(feature, ("words before", "words after", "words two before")))
        reasons = {
            Reason.SHARES_WORDS(words=", ".join(shared[:4])): bool(shared),
            Reason.CLOSE_IN_MEANING(): self._embedded[at] and feature("cosine") > 0.35,
            Reason.NEXT_TO_A_MATCH(): max(beside, feature("words shortly before")) > 0.6,
            Reason.ONGOING_SUBJECT(): feature("ongoing") > 0.6,
            Reason.NAMED_SPEAKER(): feature("named speaker") > 0,
            Reason.NAMED_TIME(): max(feature("said then"), feature("tells of then")) > 0.4,
            Reason.STATED_RULE(): feature("user") and feature("says stance"),
        }
        found = [reason for reason, holds in reasons.items() if holds] or [Reason.LOOSELY_RELATED()]
        return reduce(lambda first, second: Reason.BOTH(first=first, second=second), found)

    def _shared_words(self, mask: int) -> list[str]:
        if self._spellings is None:
            self._spellings = {term: word for word in words(self._text) for term in terms(word)}
        held = (term for bit, term in enumerate(self._terms) if mask >> bit & 1)
        return list(dict.fromkeys(self._spellings[t] for t in held if t in self._spellings))
