"""The passages that one query may see, end to end. Ranking reads an index only through this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moorline.recall.entries import Entry, Floats, Ints, ranges
from moorline.recall.index import Index
from moorline.recall.postings import changes
from moorline.text.embedding import Vectors

_SITTING_GAP_DAYS = 1 / 24
_RECENT_PASSAGES = 4


@dataclass(frozen=True, slots=True)
class Scope:
    """The visible slots of one index, in conversation order.

    Neighbours are adjacent here, whatever their slot numbers, and never cross a change in
    `threads`, a parallel array of ids. Slots that the index lacks are ignored.
    """

    index: Index
    slots: NDArray[np.integer]
    threads: NDArray[np.integer] | None = None


@dataclass(frozen=True, slots=True)
class _Part:
    scope: int
    index: Index
    rows: Ints
    start: int
    positions: Ints
    """For each of the index's rows; -1 where it is not visible."""

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + len(self.rows))


class View:
    """Each visible passage has a position. A thread is a run of them that may be neighbours."""

    def __init__(self, scopes: Sequence[Scope]) -> None:
        self.parts: list[_Part] = []
        self.size = 0
        self.recent: Ints = np.zeros(0, np.int64)
        """The last things said in the first scope's thread 0."""
        breaks = []
        for number, scope in enumerate(scopes):
            firsts, counts = scope.index.spans(np.asarray(scope.slots, np.int64))
            rows = ranges(firsts, counts)
            if len(rows):
                positions = np.full(len(scope.index.pieces), -1)
                positions[rows] = np.arange(self.size, self.size + len(rows))
                self.parts.append(_Part(number, scope.index, rows, self.size, positions))
                self.size += len(rows)
                threads = np.zeros_like(counts) if scope.threads is None else scope.threads
                threads = threads.repeat(counts)
                breaks.append(changes(threads))
                if not number:
                    said = ~scope.index.columns["material"][rows] & (threads == 0)
                    self.recent = said.nonzero()[0][-_RECENT_PASSAGES:]
        if not self.size:
            return
        self.tokens, self.time = self.column("tokens"), self.column("time")
        self.user, self.material = self.column("user"), self.column("material")
        self.length = self.column("length")
        self.relative_length = self.length / max(float(self.length.sum()) / self.size, 1)

        apart = changes(self.column("slot")) & (self.material | changes(self.material))
        new_thread = _joined(breaks) | apart
        self.thread = new_thread.cumsum()
        new_thread[1:] |= np.abs(self.time[1:] - self.time[:-1]) > _SITTING_GAP_DAYS
        self.sitting_starts = new_thread.nonzero()[0]
        """Where each stretch of one thread with no long pause in it begins."""

        self.embedded, self.baseline = np.zeros(self.size, np.bool_), 0.0
        self._dimensions = 0

    def admit_vectors(self, dimensions: int) -> None:
        """From now on vectors are seen, if they have so many `dimensions`: the query's."""
        self._dimensions = dimensions
        for part in filter(self._comparable, self.parts):
            self.embedded[part.span] = part.index.columns["embedded"][part.rows]
            self.baseline = part.index.baseline

    def column(self, name: str) -> NDArray[Any]:
        return _joined([part.index.columns[name][part.rows] for part in self.parts])

    def find(self, terms: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        """Every visible match: the term's number, the position, and how many times."""
        found = []
        for part in self.parts:
            numbers, rows, times = part.index.postings.find(terms)
            match = numbers, part.positions[rows], times
            if len(part.rows) < len(part.positions):
                visible = match[1] >= 0
                match = numbers[visible], match[1][visible], times[visible]
            found.append(match)
        numbers, at, times = map(_joined, zip(*found, strict=True))
        return numbers, at, times

    def spoken_by(self, terms: Sequence[str]) -> tuple[NDArray[np.bool_], set[str]]:
        """The positions said by anyone whom `terms` name, and the terms that name them."""
        spoken, names = np.zeros(self.size, np.bool_), set()
        for part in self.parts:
            for term in part.index.speakers_by_term.keys() & set(terms):
                speakers = part.index.columns["speaker"][part.rows]
                for speaker in part.index.speakers_by_term[term]:
                    if (theirs := speakers == speaker).any():
                        spoken[part.span] |= theirs
                        names.add(term)
        return spoken, names

    def project(self, direction: Vectors) -> Floats:
        """Each position's vector along `direction`; zero where there is none."""
        along = np.zeros(self.size, np.float32)
        for part in filter(self._comparable, self.parts):
            centres, rows = part.index.centres(), part.rows
            few = 4 * len(rows) < len(centres)
            along[part.span] = (
                np.vecdot(centres[rows], direction) if few else np.vecdot(centres, direction)[rows]
            )
        return along

    def centres(self, positions: Ints) -> Vectors:
        """A vector for each of the ascending `positions`, which are embedded."""
        return _joined([part.index.centres()[rows] for part, rows in self.rows(positions)])

    def readings(self, positions: Ints) -> tuple[NDArray[Any], NDArray[Any]]:
        """The cues and the sketch of each of the ascending `positions`."""
        read = (part.index.readings(rows) for part, rows in self.rows(positions))
        cues, sketches = map(_joined, zip(*read, strict=True))
        return cues, sketches

    def pieces(self, positions: Ints) -> list[bytes]:
        """The stored vectors of each of the ascending `positions`."""
        return [
            part.index.pieces[row] for part, rows in self.rows(positions) for row in rows.tolist()
        ]

    def rows(self, positions: Ints) -> Iterator[tuple[_Part, Ints]]:
        """Ascending `positions` as rows, grouped by the index they are in."""
        inner = (int(positions.searchsorted(part.start)) for part in self.parts[1:])
        edges = [0, *inner, len(positions)]
        for part, start, end in zip(self.parts, edges, edges[1:], strict=False):
            if start < end:
                yield part, part.rows[positions[start:end] - part.start]

    def locate(self, positions: Ints) -> tuple[Ints, Ints, Ints]:
        """The scopes, slots and passage numbers of the ascending `positions`."""
        located = []
        for part, rows in self.rows(positions):
            slots = part.index.columns["slot"][rows]
            passages = rows - part.index.first_rows[slots]
            located.append((np.full(len(rows), part.scope), slots, passages))
        scopes, slots, passages = map(_joined, zip(*located, strict=True))
        return scopes, slots, passages

    def passage(self, position: int) -> tuple[Entry, int]:
        part = next(part for part in reversed(self.parts) if part.start <= position)
        slot, number = part.index.locate(part.rows[position - part.start])
        return part.index.entries[slot], number

    def _comparable(self, part: _Part) -> bool:
        return 0 < part.index.dimensions == self._dimensions


def _joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
