"""Rank the visible passages by how likely a message is to need them, for what they cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import repeat

import numpy as np

from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.recall.candidates import Candidates
from moorline.recall.entries import Query
from moorline.recall.evidence import Evidence, Features
from moorline.recall.matching import gist
from moorline.recall.meaning_features import meaning_features
from moorline.recall.pool import Pool
from moorline.recall.scoring import networks, score
from moorline.recall.word_features import word_features
from moorline.text.terms import terms, words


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
