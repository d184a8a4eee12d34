"""Every source's candidates end to end, so that they are ranked against one another."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from moorline.embed.embedder import Vectors
from moorline.recall.candidates import Candidates, Traits
from moorline.recall.entries import Entry, Flags, Floats, Ints
from moorline.recall.postings import changes

_SITTING_GAP_DAYS = 1 / 24
_RECENT_PASSAGES = 4


class _Part(NamedTuple):
    source: int
    candidates: Candidates
    span: slice


class Pool:
    """Each passage has a position. A thread is a run of them that may be neighbours."""

    def __init__(self, sources: Sequence[Candidates]) -> None:
        self._parts: list[_Part] = []
        self.size = 0
        for number, candidates in enumerate(sources):
            if size := len(candidates.traits.tokens):
                self._parts.append(_Part(number, candidates, slice(self.size, self.size + size)))
                self.size += size
        if not self.size:
            return
        each = [part.candidates.traits for part in self._parts]
        traits, own = Traits(*map(_joined, zip(*each, strict=True))), sources[0].traits
        self.tokens, self.time, self.length = traits.tokens, traits.time, traits.length
        self.user, self.material = traits.user, traits.material
        self.relative_length = self.length / max(float(self.length.sum()) / self.size, 1)
        self.recent = (~own.material & (own.thread == 0)).nonzero()[0][-_RECENT_PASSAGES:]
        """The last things said in the conversation that the query continues."""

        apart = traits.opens_entry & (self.material | changes(self.material))
        new_thread = _joined([changes(part.thread) for part in each]) | apart
        self.thread = new_thread.cumsum()
        new_thread[1:] |= np.abs(self.time[1:] - self.time[:-1]) > _SITTING_GAP_DAYS
        self.sitting_starts = new_thread.nonzero()[0]
        """Where each stretch of one thread with no long pause in it begins."""

        self.embedded, self.baseline = np.zeros(self.size, np.bool_), 0.0
        self._comparable: list[_Part] = []

    def admit_vectors(self, dimensions: int) -> None:
        """From now on vectors are seen, if they have so many `dimensions`: the query's."""
        self._comparable = [p for p in self._parts if p.candidates.dimensions == dimensions]
        for _, candidates, span in self._comparable:
            self.embedded[span], self.baseline = candidates.traits.embedded, candidates.baseline

    def find(self, terms: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        """Every match: the term's number, the position, and how many times."""
        found = []
        for _, candidates, span in self._parts:
            numbers, at, times = candidates.holding(terms)
            found.append((numbers, at + span.start if span.start else at, times))
        numbers, at, times = map(_joined, zip(*found, strict=True))
        return numbers, at, times

    def spoken_by(self, terms: Sequence[str]) -> tuple[Flags, set[str]]:
        """The positions said by anyone whom `terms` name, and the terms that name them."""
        spoken, names = np.zeros(self.size, np.bool_), set()
        for _, candidates, span in self._parts:
            for term in terms:
                if (theirs := candidates.spoken_by(term)) is not None:
                    spoken[span] |= theirs
                    names.add(term)
        return spoken, names

    def project(self, direction: Vectors) -> Floats:
        """Each position's vector along `direction`; zero where there is none."""
        along = np.zeros(self.size, np.float32)
        for _, candidates, span in self._comparable:
            along[span] = candidates.along(direction)
        return along

    def centres(self, positions: Ints) -> Vectors:
        return _joined([part.candidates.centres(at) for part, at in self._split(positions)])

    def readings(self, positions: Ints) -> tuple[NDArray[Any], NDArray[Any]]:
        read = (part.candidates.readings(at) for part, at in self._split(positions))
        cues, sketches = map(_joined, zip(*read, strict=True))
        return cues, sketches

    def pieces(self, positions: Ints) -> list[bytes]:
        return [each for part, at in self._split(positions) for each in part.candidates.pieces(at)]

    def locate(self, positions: Ints) -> tuple[Ints, Ints, Ints]:
        """The sources, slots and passage numbers of the ascending `positions`."""
        located = (
            (np.full(len(at), part.source), *part.candidates.locate(at))
            for part, at in self._split(positions)
        )
        sources, slots, passages = map(_joined, zip(*located, strict=True))
        return sources, slots, passages

    def passage(self, position: int) -> tuple[Entry, int]:
        _, candidates, span = next(part for part in self._parts if position < part.span.stop)
        slots, numbers = candidates.locate(np.array([position - span.start]))
        return candidates.entry(int(slots[0])), int(numbers[0])

    def _split(self, positions: Ints) -> Iterator[tuple[_Part, Ints]]:
        """Ascending `positions` by the part that they are in, as that part numbers them."""
        start = 0
        for part in self._parts:
            if start < (end := int(positions.searchsorted(part.span.stop))):
                yield part, positions[start:end] - part.span.start
                start = end


def _joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
