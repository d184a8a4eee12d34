"""The candidates in an index that is held in memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from moorline.embed.embedder import Vectors
from moorline.recall.candidates import Traits
from moorline.recall.entries import Entry, Flags, Floats, Ints, ranges
from moorline.recall.index import Index
from moorline.recall.postings import changes


class Scope:
    """The visible slots of an index, as `Candidates`. It holds until the index changes.

    `slots` are in reading order, and any that the index lacks is ignored. `threads` has an id
    for each, and is all 0 by default.
    """

    def __init__(self, index: Index, slots: Ints, threads: Ints | None = None) -> None:
        self.index, self.slots = index, slots
        self.dimensions, self.baseline = index.dimensions, index.baseline
        firsts, counts = index.spans(np.asarray(slots, np.int64))
        rows = self._rows = ranges(firsts, counts)
        self._numbers = np.full(len(index.pieces), -1)
        self._numbers[rows] = np.arange(len(rows))
        stored = ("tokens", "length", "time", "user", "material", "embedded")
        self.traits = Traits(
            **{name: index.columns[name][rows] for name in stored},
            opens_entry=changes(index.columns["slot"][rows]),
            thread=(np.zeros_like(counts) if threads is None else threads).repeat(counts),
        )

    def holding(self, terms: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        numbers, rows, times = self.index.postings.find(terms)
        at = self._numbers[rows]
        if len(self._rows) == len(self._numbers):
            return numbers, at, times
        visible = at >= 0
        return numbers[visible], at[visible], times[visible]

    def spoken_by(self, term: str) -> Flags | None:
        if not (named := self.index.speakers_by_term.get(term)):
            return None
        speakers = self.index.columns["speaker"][self._rows]
        spoken: Flags = np.logical_or.reduce([speakers == speaker for speaker in named])
        return spoken if spoken.any() else None

    def along(self, direction: Vectors) -> Floats:
        centres, rows = self.index.centres(), self._rows
        few = 4 * len(rows) < len(centres)
        along: Floats = (
            np.vecdot(centres[rows], direction) if few else np.vecdot(centres, direction)[rows]
        )
        return along

    def centres(self, at: Ints) -> Vectors:
        return self.index.centres()[self._rows[at]]

    def pieces(self, at: Ints) -> list[bytes]:
        return [self.index.pieces[row] for row in self._rows[at].tolist()]

    def readings(self, at: Ints) -> tuple[NDArray[np.int32], NDArray[np.uint16]]:
        return self.index.readings(self._rows[at])

    def locate(self, at: Ints) -> tuple[Ints, Ints]:
        rows = self._rows[at]
        slots = self.index.columns["slot"][rows]
        return slots, rows - self.index.first_rows[slots]

    def entry(self, slot: int) -> Entry:
        return self.index.entries[slot]
