"""The first pass: cheap signals for every visible passage, and a shortlist for a closer look."""

from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from moorline.recall.cues import days_named
from moorline.recall.entries import Floats, Ints, Query
from moorline.recall.matching import (
    Coverage,
    Match,
    gist,
    ongoing_terms,
    telling_terms,
    wanted_terms,
)
from moorline.recall.view import View
from moorline.text.embedding import Vectors

REACH = 6
"""How many neighbours on each side a window holds. Row `REACH` is the passage itself."""
LEADERS = 3

_OFFSETS = np.arange(-REACH, REACH + 1)[:, None]
_SAMPLE = 128
_SHORTLIST, _LONG_SHORTLIST, _LONG_VIEW = 256, 384, 2000

Features: TypeAlias = dict[str, NDArray[Any] | float]


class Evidence:
    """Signals over a whole view, and the ascending positions (`chosen`) worth a closer look.

    Properties wait for the query's vector. In a short view nothing else does.
    """

    def __init__(self, query: Query, view: View) -> None:
        self.query, self.view = query, view
        wanted = wanted_terms(query)
        self.spoken, self.names = view.spoken_by(list(wanted))
        # A speaker's name mostly appears where someone else addresses them.
        self.match = Match(view, wanted | {name: wanted[name] * 0.2 for name in self.names})
        self.coverage = Coverage(self.match)
        self.words = self.match.scores / max(self.match.top, 0.5)

        self.leaders = _best(self.words, LEADERS)
        self.echo = Match(view, telling_terms(view, self.leaders, wanted)).scores
        """A second search, for what the best matches go on to say."""
        self.echo[self.leaders] = 0
        ongoing = Match(view, ongoing_terms(view, query)).scores
        ongoing[view.recent] = 0
        self.ongoing = ongoing / max(float(ongoing.max()), 1)
        """How much each position shares words with the last few turns."""

        self.days = days_named(gist(query.text), query.now.date())[:4] if query.now else []
        self.timely = self._timely()
        self.literal = self.words + np.float32(0.3) * self.spoken + 0.5 * self.timely
        self.chosen = self._shortlist()

        self.sitting = view.sitting_starts.searchsorted(self.chosen, "right") - 1
        around = self.chosen + _OFFSETS
        self._around = np.minimum(np.maximum(around, 0), view.size - 1)
        same_thread = view.thread[self._around] == view.thread[self.chosen]
        self._near = (around == self._around) & same_thread

    @cached_property
    def vector(self) -> Vectors | None:
        """The query's, if there is any in the view to compare it with."""
        vector = self.query.vector() if callable(self.query.vector) else self.query.vector
        if vector is None:
            return None
        self.view.admit_vectors(len(vector))
        return vector if self.view.embedded.any() else None

    @cached_property
    def affinity(self) -> Floats:
        """Closeness in meaning to the query, less closeness to the history at large."""
        if self.vector is None:
            return np.zeros(self.view.size, np.float32)
        direction = (self.vector - self.mean) / (1 - self.view.baseline)
        affinity: Floats = self.view.project(direction) - self.mean @ direction
        return affinity * self.view.embedded

    @cached_property
    def first(self) -> Floats:
        first: Floats = self.literal + 2 * self.affinity
        return first

    @cached_property
    def sample(self) -> Vectors:
        """Vectors spread over the view, which stand for the history at large."""
        positions = self.view.embedded.nonzero()[0]
        # The step is odd, or it would land on one side of a dialogue only.
        return self.view.centres(positions[:: len(positions) // _SAMPLE | 1])

    @cached_property
    def mean(self) -> Vectors:
        """The sample's mean, drawn towards zero when there is little to go by."""
        count = len(self.sample)
        return np.full(count, 1 / (count + 8), np.float32) @ self.sample

    def window(self, values: NDArray[Any]) -> NDArray[Any]:
        """`values` around each chosen position, a row for each offset; zero outside its thread."""
        near: NDArray[Any] = values.take(self._around) * self._near
        return near

    def by_sitting(self, combine: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """`values` combined over the sitting of each chosen position."""
        combined: NDArray[Any] = combine.reduceat(values, self.view.sitting_starts)[self.sitting]
        return combined

    def _timely(self) -> Floats:
        """How well each position's time fits a period in the query, less where many do."""
        timely = np.zeros(self.view.size, np.float32)
        for first, last in self.days:
            # Things are told after they happen more often than before.
            off = np.maximum((first - self.view.time) / 2, (self.view.time - last - 1) / 6)
            timely = np.fmax(timely, (1 - off.clip(0, 2) / 2) ** 2)
        return timely * (1 - float(timely.mean())) if self.days else timely

    def _shortlist(self) -> Ints:
        view = self.view
        size = _LONG_SHORTLIST if view.size > _LONG_VIEW else _SHORTLIST
        if view.size <= size:
            return np.arange(view.size)
        lent = np.zeros(view.size, np.float32)
        for step, forward, back in ((1, 0.7, 0.5), (2, 0.6, 0.4), (3, 0.5, 0), (4, 0.5, 0)):
            joined = view.thread[step:] == view.thread[:-step]
            np.maximum(lent[step:], self.first[:-step] * joined * forward, out=lent[step:])
            if back:
                np.maximum(lent[:-step], self.first[step:] * joined * back, out=lent[:-step])
        cost = 0.1 * np.log(view.tokens.clip(20, 600), dtype=np.float32)
        cost[view.material] = 0.3
        scores = np.maximum(self.first, lent) + 0.3 * (self.first + lent) - cost
        scores += 0.2 * self.ongoing
        scores += np.float32(0.15) * (view.user | view.material)
        # Among equals the newest win.
        scores = scores + np.linspace(0, 1e-4, view.size)
        return np.sort(np.argpartition(-scores, size)[:size])


def _best(values: Floats, count: int) -> list[int]:
    """The positions of the highest positive values."""
    values, best = values.copy(), list[int]()
    while len(best) < count and values[at := int(values.argmax())] > 0:
        best.append(at)
        values[at] = 0
    return best


def place(values: Floats) -> Floats:
    """The log of each value's place, highest first. Equals share the last of their places."""
    places: Floats = np.log(len(values) - np.sort(values).searchsorted(values))
    return places
