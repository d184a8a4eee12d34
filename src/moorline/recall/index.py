"""The in-memory index of one session, knowledge base or project. Its caller holds the lock."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from moorline.embed.embedder import Vectors, unit
from moorline.errors import InvalidInputError, LimitError
from moorline.phrases.problems import Problem
from moorline.recall.cues import SKETCH_TERMS, sketch, statement_bits
from moorline.recall.entries import Entry, Floats, Ints
from moorline.recall.postings import MAX_ROWS, Postings
from moorline.recall.vectors import centres, decode
from moorline.text.terms import terms

# What ranking reads of each passage. `time` is in days since the epoch, NaN when unknown.
_COLUMNS: dict[str, DTypeLike] = {
    "slot": np.int64,
    "tokens": np.int32,
    "user": np.bool_,
    "material": np.bool_,
    "speaker": np.int32,
    "time": np.float64,
    "length": np.float32,
    "embedded": np.bool_,
    "read": np.bool_,
    "cues": np.int32,
    "sketch": (np.uint16, SKETCH_TERMS),
}
_CENTRES_AT_ONCE = 256
_OBJECT_BYTES = 600


class Index:
    """Entries by slot. Each passage is a row. Rows are appended, and swept when half are dead."""

    def __init__(self) -> None:
        self.misfits = 0
        """How many times `attach` has refused vectors."""
        self._clear()

    def _clear(self) -> None:
        self.entries: dict[int, Entry] = {}
        self.columns: dict[str, NDArray[Any]] = {
            name: np.zeros(0, kind) for name, kind in _COLUMNS.items()
        }
        self.postings = Postings()
        self.pieces: list[bytes] = []
        """Each row's stored vectors; empty until attached."""
        self.speakers: dict[str, int] = {}
        self.speakers_by_term: dict[str, set[int]] = {}
        self.dimensions = 0
        self.baseline = 0.0
        self.first_rows = np.zeros(0, np.int64)
        self._row_counts = np.zeros(0, np.int64)
        self._centres = np.zeros((0, 0), np.float32)
        self._uncentred: set[int] = set()
        self._unembedded: dict[int, None] = {}
        self._dead_rows = 0
        self._held_bytes = 0

    @property
    def nbytes(self) -> int:
        """Roughly the memory held, text included."""
        centres = len(self.pieces) * self.dimensions * 4
        columns = sum(column.nbytes for column in self.columns.values())
        return self._held_bytes + self.postings.nbytes + centres + columns

    def put(self, items: Iterable[tuple[int, Entry]]) -> None:
        """Add entries, or replace them. A replaced entry needs its vectors attached again."""
        added = dict(items)
        for slot in added.keys() & self.entries.keys():
            self.remove(slot)
        added = {slot: entry for slot, entry in added.items() if entry.passages}
        if not added:
            return
        slots, entries = np.array(list(added)), added.values()
        counts = np.array([len(entry.passages) for entry in entries])
        passages = [passage for entry in entries for passage in entry.passages]
        start, end = len(self.pieces), len(self.pieces) + len(passages)
        if end > MAX_ROWS:
            raise LimitError(Problem.INDEX_FULL(limit=MAX_ROWS))

        by_entry: dict[str, Any] = {
            "slot": slots,
            "user": [entry.by_user for entry in entries],
            "material": [entry.material for entry in entries],
            "speaker": [self._speaker_number(entry) for entry in entries],
            "time": [entry.at.timestamp() / 86400 if entry.at else np.nan for entry in entries],
        }
        self.columns = {name: _with_room(column, end) for name, column in self.columns.items()}
        for name, values in by_entry.items():
            self.columns[name][start:end] = np.repeat(values, counts)
        self.columns["tokens"][start:end] = [passage.tokens for passage in passages]
        self.columns["length"][start:end] = self.postings.add(start, [p.terms for p in passages])
        self.pieces += [b""] * len(passages)

        self.first_rows = _with_room(self.first_rows, slots.max() + 1)
        self._row_counts = _with_room(self._row_counts, slots.max() + 1)
        self.first_rows[slots] = start + np.cumsum(counts) - counts
        self._row_counts[slots] = counts
        self.entries.update(added)
        self._unembedded.update(dict.fromkeys(added))
        self._held_bytes += sum(map(_size, entries))

    def remove(self, slot: int) -> None:
        """Forget an entry's text, terms and vectors. An unknown slot is ignored."""
        if slot not in self.entries:
            return
        for row in self._rows(slot):
            self._set_pieces(row, b"")
            self._uncentred.discard(row)
            self._centres[row : row + 1] = self.columns["sketch"][row] = 0
            self._dead_rows += 1
        self._row_counts[slot] = 0
        self._unembedded.pop(slot, None)
        self._held_bytes -= _size(self.entries.pop(slot))
        if 2 * self._dead_rows > len(self.pieces):
            self._sweep()

    def attach(self, slot: int, blob: bytes) -> None:
        """Give an entry the vectors that `encode` made for it. An unknown slot is ignored."""
        if slot not in self.entries:
            return
        stored, rows = decode(blob), self._rows(slot)
        if len(stored.passages) != len(rows) or self.dimensions not in (0, stored.dimensions):
            self.misfits += 1
            raise InvalidInputError("These vectors were made for another text or by another model.")
        self.dimensions, self.baseline = stored.dimensions, stored.baseline
        for row, pieces in zip(rows, stored.passages, strict=True):
            self._set_pieces(row, pieces)
        self._unembedded.pop(slot, None)
        if len(self._uncentred) >= _CENTRES_AT_ONCE:
            self.centres()

    def unembedded(self) -> list[int]:
        return list(self._unembedded)

    def vector(self, slot: int) -> Vectors | None:
        """One unit vector for the whole entry, or None until it has vectors."""
        if slot not in self.entries or slot in self._unembedded:
            return None
        rows = self._rows(slot)
        return unit(self.centres()[rows.start : rows.stop].sum(axis=0))

    def search(self, text: str, limit: int) -> list[tuple[int, int]]:
        """The (slot, passage) pairs that share most with the words of `text`, best first."""
        numbers, rows, times = self.postings.find(list(dict.fromkeys(terms(text))))
        slots = self.columns["slot"][rows]
        alive = (self._row_counts[slots] > 0) & (rows >= self.first_rows[slots])
        numbers, rows, times = numbers[alive], rows[alive], times[alive]
        if not len(rows):
            return []
        lengths = self.columns["length"][: len(self.pieces)]
        weights = rarity(np.bincount(numbers), len(lengths))[numbers]
        scores = np.bincount(
            rows, weights * (1 + saturation(times, lengths[rows] / lengths.mean()))
        )
        found = np.flatnonzero(scores)[::-1]
        return [self.locate(row) for row in found[np.argsort(-scores[found], stable=True)[:limit]]]

    def locate(self, row: int) -> tuple[int, int]:
        """A row's slot, and its number among that entry's passages."""
        slot = int(self.columns["slot"][row])
        return slot, int(row - self.first_rows[slot])

    def spans(self, slots: Ints) -> tuple[Ints, Ints]:
        """Each slot's first row and number of rows, which is zero for a slot that is not here."""
        if not self.entries:
            return np.zeros_like(slots), np.zeros_like(slots)
        known = (slots >= 0) & (slots < len(self._row_counts))
        counts = self._row_counts.take(slots, mode="clip") * known
        return self.first_rows.take(slots, mode="clip"), counts

    def centres(self) -> Vectors:
        """One unit vector for each row; zero where there is none yet."""
        if self._centres.shape[1] != self.dimensions:
            self._centres = np.zeros((0, self.dimensions), np.float32)
        self._centres = _with_room(self._centres, len(self.pieces))
        if self._uncentred:
            rows = list(self._uncentred)
            self._centres[rows] = centres([self.pieces[row] for row in rows], self.dimensions)
            self._uncentred.clear()
        return self._centres[: len(self.pieces)]

    def readings(self, rows: Ints) -> tuple[NDArray[np.int32], NDArray[np.uint16]]:
        """Each row's statement cues and sketch. A text is read the first time it is a candidate."""
        read, cues, sketches = (self.columns[name] for name in ("read", "cues", "sketch"))
        for row in rows[~read[rows]].tolist():
            slot, number = self.locate(row)
            entry = self.entries[slot]
            passage = entry.passages[number]
            cues[row], codes = statement_bits(entry, passage), sketch(passage)
            sketches[row, : len(codes)], read[row] = codes, True
        return cues[rows], sketches[rows]

    def _rows(self, slot: int) -> range:
        first = int(self.first_rows[slot])
        return range(first, first + len(self.entries[slot].passages))

    def _set_pieces(self, row: int, pieces: bytes) -> None:
        self._held_bytes += len(pieces) - len(self.pieces[row])
        self.pieces[row] = pieces
        self.columns["embedded"][row] = bool(pieces)
        if pieces:
            self._uncentred.add(row)

    def _speaker_number(self, entry: Entry) -> int:
        """Zero for no one. A tool's name or a file's is not a speaker."""
        if not entry.speaker or entry.role == "tool" or entry.material:
            return 0
        if entry.speaker not in self.speakers:
            number = self.speakers[entry.speaker] = len(self.speakers) + 1
            for term in terms(entry.speaker):
                if len(term) > 1:
                    self.speakers_by_term.setdefault(term, set()).add(number)
        return self.speakers[entry.speaker]

    def _sweep(self) -> None:
        entries, dimensions, baseline = self.entries, self.dimensions, self.baseline
        pieces = [self.pieces[row] for slot in entries for row in self._rows(slot)]
        unembedded = self._unembedded
        self._clear()
        self.put(entries.items())
        self.dimensions, self.baseline, self._unembedded = dimensions, baseline, unembedded
        for row, kept in enumerate(pieces):
            self._set_pieces(row, kept)


def rarity(holders: Ints, rows: int) -> Floats:
    """BM25's weight for a term that `holders` of so many rows have."""
    weights: Floats = np.log((rows + 1) / (holders + 0.5))
    return weights


def saturation(times: Ints, relative_length: Floats) -> Floats:
    """BM25's worth of a term said so many times in a row: 1 for once in a row of mean length."""
    worth: Floats = times * 2.2 / (times + 0.48 + 0.72 * relative_length)
    return worth


def _with_room(array: NDArray[Any], length: int) -> NDArray[Any]:
    if length <= len(array):
        return array
    grown = np.zeros((length + length // 2, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


def _size(entry: Entry) -> int:
    # The terms take about as much as the text.
    return 2 * entry.text.__sizeof__() + _OBJECT_BYTES * len(entry.passages)
