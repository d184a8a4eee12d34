"""Rank the visible passages by how likely a message is to need them, for what they cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import repeat

import numpy as np

from moorline.recall.entries import Query
from moorline.recall.evidence import Evidence, Features
from moorline.recall.matching import gist
from moorline.recall.meaning_features import meaning_features
from moorline.recall.network import networks
from moorline.recall.scoring import score
from moorline.recall.view import Scope, View
from moorline.recall.word_features import word_features
from moorline.text.terms import terms, words


@dataclass(slots=True)
class Hit:
    """A passage. `score` is roughly the chance that it is needed, `value` the order to pack in."""

    scope: int
    slot: int
    passage: int
    score: float
    value: float
    _explain: Callable[[int], str] = field(default=lambda _: "", repr=False, compare=False)
    _at: int = field(default=0, repr=False, compare=False)

    @property
    def why(self) -> str:
        """A few words for the trace. Safe to read after the index has changed."""
        return self._explain(self._at)


def rank(query: Query, scopes: Sequence[Scope], limit: int = 200) -> list[Hit]:
    """The passages within `scopes` that bear most on `query`, best first by `value`.

    The first scope is the conversation that the query continues. A passage that has no vectors
    yet is judged by its words.
    """
    view = View(scopes)
    if not view.size:
        return []
    evidence = Evidence(query, view)
    chosen, features = evidence.chosen, features_of(evidence)
    scores = score(networks(), features, view.embedded[chosen], view.tokens[chosen])
    order = np.lexsort((-chosen, -scores.value))[:limit]
    columns = (column[order].tolist() for column in (*view.locate(chosen), *scores))
    return list(map(Hit, *columns, repeat(_Reasons(evidence, features).of), order.tolist()))


def features_of(evidence: Evidence) -> Features:
    features = word_features(evidence)
    if evidence.vector is None or not evidence.view.embedded[evidence.chosen].any():
        return features
    return features | meaning_features(evidence, evidence.vector)


class _Reasons:
    """Explains hits on demand. It keeps the shortlist's features only, not the index."""

    def __init__(self, evidence: Evidence, features: Features) -> None:
        self._features = features
        self._text = f"{gist(evidence.query.text)}\n{gist(evidence.query.hint)}"
        self._terms = evidence.coverage.terms
        self._masks = evidence.coverage.masks[evidence.chosen]
        self._embedded = evidence.view.embedded[evidence.chosen]
        self._spellings: dict[str, str] | None = None

    def of(self, at: int) -> str:
        def feature(name: str) -> float:
            return float(np.asarray(self._features[name])[at])

        shared = self._shared_words(int(self._masks[at]))
        beside = max(map(feature, ("words before", "words after", "words two before")))
        reasons = {
            f"shares words: {', '.join(shared[:4])}": bool(shared),
            "close in meaning": self._embedded[at] and feature("cosine") > 0.35,
            "next to a match": max(beside, feature("words shortly before")) > 0.6,
            "on the subject at hand": feature("ongoing") > 0.6,
            "said by someone named": feature("named speaker") > 0,
            "from the time named": max(feature("said then"), feature("tells of then")) > 0.4,
            "a stated preference or rule": feature("user") and feature("says stance"),
        }
        return "; ".join(reason for reason, holds in reasons.items() if holds) or "loosely related"

    def _shared_words(self, mask: int) -> list[str]:
        if self._spellings is None:
            self._spellings = {term: word for word in words(self._text) for term in terms(word)}
        held = (term for bit, term in enumerate(self._terms) if mask >> bit & 1)
        return list(dict.fromkeys(self._spellings[t] for t in held if t in self._spellings))
