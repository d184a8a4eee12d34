"""How the words of a query, and the days that it names, match every candidate."""

from collections.abc import Mapping
from datetime import date, timedelta
from math import log
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from moorline.recall.entries import Floats, Query
from moorline.recall.index import rarity, saturation
from moorline.recall.pool import Pool
from moorline.text.dates import periods
from moorline.text.terms import terms, words

_MOST_TERMS = 64  # One bit of a mask each.
_MOST_LOOKED_UP = 192
_READ_CHARACTERS = 2000
_HINT_WEIGHT = 0.4
_BITS = np.uint64(1) << np.arange(_MOST_TERMS, dtype=np.uint64)
_BITS_OF_BYTE = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(np.float32)
Days: TypeAlias = tuple[int, int]
"""A first and a last day since the epoch."""

_EPOCH = date(1970, 1, 1)
_MOST_PERIODS = 4


class Match:
    """BM25 for each position."""

    def __init__(self, pool: Pool, wanted: Mapping[str, float]) -> None:
        self.terms = sorted(wanted, key=wanted.__getitem__, reverse=True)[:_MOST_LOOKED_UP]
        self.numbers, self.positions, times = pool.find(self.terms)
        self.holders = np.bincount(self.numbers, minlength=len(self.terms))
        # In a short history every word looks rare, or common: judge as if it were longer.
        rows = pool.size + 30
        self.weights = rarity(np.maximum(self.holders, 1), rows) / log(rows)
        """A rare term has about 1."""
        self.weights *= [wanted[term] for term in self.terms]
        worth = self.weights[self.numbers] * saturation(times, pool.relative_length[self.positions])
        self.scores = np.bincount(self.positions, worth, pool.size).astype(np.float32)
        self.top = float(self.scores.max())


class Coverage:
    """For each position, a mask of which of a match's weightiest `terms` it holds."""

    def __init__(self, match: Match) -> None:
        found = match.weights * (match.holders > 0)
        kept = (-found).argsort()[: min(np.count_nonzero(found), _MOST_TERMS)]
        self.terms = [match.terms[number] for number in kept.tolist()]
        self.weights = found[kept].astype(np.float32)
        bits = np.zeros(len(found), np.uint64)
        bits[kept] = _BITS[: len(kept)]
        self.masks = np.zeros(len(match.scores), np.uint64)
        np.add.at(self.masks, match.positions, bits[match.numbers])

    def weigh(self, masks: NDArray[np.uint64]) -> Floats:
        """The summed weight of the terms in each mask."""
        total = np.zeros(masks.shape, np.float32)
        for first in range(0, len(self.weights), 8):
            weights = self.weights[first : first + 8]
            by_byte = weights @ _BITS_OF_BYTE[: len(weights)]
            total += by_byte.take((masks >> np.uint64(first)).astype(np.uint8))
        return total


def gist(text: str) -> str:
    """Both ends of a long message: the request stands before or after what was pasted."""
    half = _READ_CHARACTERS // 2
    return text if len(text) <= _READ_CHARACTERS else f"{text[:half]}\n{text[-half:]}"


def wanted_terms(query: Query) -> dict[str, float]:
    """The query's terms, weighted by how much each can say before any history is seen."""
    own = _specificity(gist(query.text))
    if not query.hint:
        return own
    hinted = _specificity(gist(query.hint))
    # However long the hint, it does not outweigh the question.
    share = max(sum(own.values()), 3) / max(sum(hinted.values()), 1)
    return {term: weight * min(_HINT_WEIGHT, share) for term, weight in hinted.items()} | own


def ongoing_terms(pool: Pool, query: Query) -> dict[str, float]:
    """What the conversation has lately been about. The user's newest words count most."""
    weights: dict[str, float] = {}
    for age, position in enumerate(pool.recent[::-1].tolist()):
        entry, number = pool.passage(position)
        weight = 0.8**age * (1 if entry.by_user else 0.5)
        for term in entry.passages[number].terms[:100].split():
            weights[term] = max(weight, weights.get(term, 0))
    return weights | dict.fromkeys(terms(gist(query.hint)), 1)


def _specificity(text: str) -> dict[str, float]:
    whole = () if text.isascii() else set(words(text))
    weights = {}
    for term in terms(text):
        if term.isascii():
            weights[term] = min(0.5 + 0.1 * len(term), 1.1)
        elif len(term) == 1:
            weights[term] = 0.4
        else:
            weights[term] = 1.0 if term in whole else 0.5  # Two characters across a word's edge.
    return weights


def days_named(text: str, today: date) -> list[Days]:
    return [((first - _EPOCH).days, (last - _EPOCH).days) for first, last in periods(text, today)]


def days_asked(query: Query, pool: Pool) -> tuple[list[Days], Floats]:
    """The query's periods, and how well each position's time fits one, less where many do."""
    timely = np.zeros(pool.size, np.float32)
    if not query.now:
        return [], timely
    text, today = gist(query.text), query.now.date()
    days = days_named(text, today)[:_MOST_PERIODS]
    # Nothing was said tomorrow, though a turn may tell of it.
    past = [period for period in days if period[0] <= (today - _EPOCH).days]
    if not past:
        return days, timely
    latest = float(np.fmax.reduce(pool.time))
    if all(first > latest > 0 for first, _ in past):
        # "In June", asked after a long absence, means a June that the history has seen.
        then = days_named(text, _EPOCH + timedelta(latest))[:_MOST_PERIODS]
        earlier = [each for each in then if any(_years_before(each, period) for period in past)]
        days, past = days + earlier, past + earlier
    for first, last in past:
        # Things are told after they happen more often than before.
        off = np.maximum((first - pool.time) / 2, (pool.time - last - 1) / 6)
        timely = np.fmax(timely, (1 - off.clip(0, 2) / 2) ** 2)
    return days, timely * (1 - float(timely.mean()))


def _years_before(earlier: Days, later: Days) -> bool:
    """Whether they are the same part of the calendar, in different years."""
    first, second = (_EPOCH + timedelta(period[0]) for period in (earlier, later))
    return first < second and (first.month, first.day) == (second.month, second.day)
