"""The first pass: cheap signals for every visible passage, and a shortlist for a closer look."""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from moorline.embed.embedder import Vectors, unit
from moorline.recall.entries import Floats, Ints, Query
from moorline.recall.matching import Coverage, Match, days_asked, ongoing_terms, wanted_terms
from moorline.recall.pool import Pool

REACH = 6
"""How many neighbours on each side a window holds. Row `REACH` is the passage itself."""

_OFFSETS = np.arange(-REACH, REACH + 1)[:, None]
_SAMPLE, _LEAST_MENTIONS = 128, 3
_SHORTLIST, _LONG_SHORTLIST, _LONG_POOL = 256, 384, 2000

Features: TypeAlias = dict[str, NDArray[Any] | float]


class Evidence:
    """Signals over a whole pool, and the ascending positions (`chosen`) worth a closer look.

    Properties wait for the query's vector. In a short pool nothing else does.
    """

    def __init__(self, query: Query, pool: Pool) -> None:
        self.query, self.pool = query, pool
        wanted = wanted_terms(query)
        self.spoken, self.names = pool.spoken_by(list(wanted))
        # A speaker's name mostly appears where someone else addresses them.
        self.match = Match(pool, wanted | {name: wanted[name] * 0.2 for name in self.names})
        self.coverage = Coverage(self.match)
        self.words = self.match.scores / max(self.match.top, 0.5)

        ongoing = Match(pool, ongoing_terms(pool, query)).scores
        ongoing[pool.recent] = 0
        self.ongoing = ongoing / max(float(ongoing.max()), 1)
        """How much each position shares words with the last few turns."""

        self.days, self.timely = days_asked(query, pool)
        self.literal = self.words + np.float32(0.3) * self.spoken + 0.5 * self.timely
        self.chosen = self._shortlist()

        self.sitting = pool.sitting_starts.searchsorted(self.chosen, "right") - 1
        around = self.chosen + _OFFSETS
        self._around = np.minimum(np.maximum(around, 0), pool.size - 1)
        same_thread = pool.thread[self._around] == pool.thread[self.chosen]
        self._near = (around == self._around) & same_thread

    @cached_property
    def vector(self) -> Vectors | None:
        """The query's, if there is any in the pool to compare it with."""
        vector = self.query.vector() if callable(self.query.vector) else self.query.vector
        if vector is None:
            return None
        self.pool.admit_vectors(len(vector))
        return vector if self.pool.embedded.any() else None

    @cached_property
    def affinity(self) -> Floats:
        """Closeness in meaning to the query, less closeness to the history at large."""
        if self.vector is None:
            return np.zeros(self.pool.size, np.float32)
        direction = self.direction / (1 - self.pool.baseline)
        affinity: Floats = self.pool.project(direction) - self.mean @ direction
        return affinity * self.pool.embedded

    @cached_property
    def first(self) -> Floats:
        first: Floats = self.literal + 2 * self.affinity
        return first

    @cached_property
    def mean(self) -> Vectors:
        """The history at large, drawn towards zero when there is little to go by."""
        sample = self._sample(self.pool.embedded.nonzero()[0])
        return np.full(len(sample), 1 / (len(sample) + 8), np.float32) @ sample

    @cached_property
    def direction(self) -> Vectors:
        """What sets the query apart from the history at large, a speaker's name aside.

        A name weighs heavily in a vector, and would bring up every "Thanks, Ana!".
        """
        assert self.vector is not None
        direction, match = self.vector - self.mean, self.match
        for name in sorted(self.names.intersection(match.terms)):
            mentions = match.positions[match.numbers == match.terms.index(name)]
            mentions = np.sort(mentions[self.pool.embedded[mentions]])
            if len(mentions) >= _LEAST_MENTIONS:
                of_name = unit(self._sample(mentions).mean(axis=0) - self.mean)
                direction -= of_name * (of_name @ direction)
        return direction

    def window(self, values: NDArray[Any]) -> NDArray[Any]:
        """`values` around each chosen position, a row for each offset; zero outside its thread."""
        near: NDArray[Any] = values.take(self._around) * self._near
        return near

    def best_in_sitting(self, values: Floats) -> Floats:
        """The highest of `values` in the sitting of each chosen position."""
        best: Floats = np.maximum.reduceat(values, self.pool.sitting_starts)[self.sitting]
        return best

    def _sample(self, positions: Ints) -> Vectors:
        # The step is odd, or it would land on one side of a dialogue only.
        return self.pool.centres(positions[:: len(positions) // _SAMPLE | 1])

    def _shortlist(self) -> Ints:
        pool = self.pool
        size = _LONG_SHORTLIST if pool.size > _LONG_POOL else _SHORTLIST
        if pool.size <= size:
            return np.arange(pool.size)
        lent = np.zeros(pool.size, np.float32)
        for step, forward, back in ((1, 0.7, 0.5), (2, 0.6, 0.4), (3, 0.5, 0), (4, 0.5, 0)):
            joined = pool.thread[step:] == pool.thread[:-step]
            np.maximum(lent[step:], self.first[:-step] * joined * forward, out=lent[step:])
            if back:
                np.maximum(lent[:-step], self.first[step:] * joined * back, out=lent[:-step])
        cost = 0.1 * np.log(pool.tokens.clip(20, 600), dtype=np.float32)
        cost[pool.material] = 0.3
        scores = np.maximum(self.first, lent) + 0.3 * (self.first + lent) - cost
        scores += 0.2 * self.ongoing
        scores += np.float32(0.15) * (pool.user | pool.material)
        # Among equals the newest win.
        scores = scores + np.linspace(0, 1e-4, pool.size)
        return np.sort(np.argpartition(-scores, size)[:size])


def place(values: Floats) -> Floats:
    """The log of each value's place, highest first. Equals share the last of their places."""
    places: Floats = np.log(len(values) - np.sort(values).searchsorted(values))
    return places
