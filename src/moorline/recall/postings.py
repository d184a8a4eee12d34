"""Which rows hold which terms: a few sorted arrays, merged as they grow."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from moorline.recall.entries import Ints, ranges

# A key is a term's hash in its upper 40 bits and a row in the rest, so no vocabulary is kept.
_ROW_MASK = (1 << 24) - 1
MAX_ROWS = _ROW_MASK
_ROWS_AT_ONCE = 512


class Postings:
    def __init__(self) -> None:
        self._segments: list[Ints] = []

    @property
    def nbytes(self) -> int:
        return sum(segment.nbytes for segment in self._segments)

    def add(self, first_row: int, rows: Sequence[str]) -> Ints:
        """Index each row's terms, which spaces separate. Returns how many each row has."""
        lengths, hashes = np.zeros(len(rows), np.int64), []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            terms = [row.split() for row in rows[start : start + _ROWS_AT_ONCE]]
            lengths[start : start + len(terms)] = list(map(len, terms))
            hashes.append(_hashes(chain.from_iterable(terms)))
        keys = np.concatenate(hashes)
        keys |= np.repeat(np.arange(first_row, first_row + len(rows)), lengths)
        keys.sort()
        # Each segment is several times the next, so there are few and a small write stays small.
        while self._segments and len(self._segments[-1]) <= 4 * len(keys):
            keys = np.concatenate([self._segments.pop(), keys])
            keys.sort(kind="stable")  # Merges two sorted runs in linear time.
        self._segments.append(keys)
        return lengths

    def find(self, terms: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        """Every match as three parallel arrays: the term's number, the row, and how many times."""
        hashes = _hashes(terms)
        ends, order = hashes | _ROW_MASK, np.arange(len(terms))
        numbers, found = [order[:0]], [hashes[:0]]
        for segment in self._segments:
            starts = segment.searchsorted(hashes)
            lengths = segment.searchsorted(ends) - starts
            numbers.append(order.repeat(lengths))
            found.append(segment[ranges(starts, lengths)])
        # The last key is no row's, and marks where the last run of equal keys ends.
        keys = np.concatenate([*found, [_ROW_MASK]])
        edges = changes(keys).nonzero()[0]
        firsts = edges[:-1]
        return np.concatenate(numbers)[firsts], keys[firsts] & _ROW_MASK, edges[1:] - firsts


def changes(values: NDArray[np.integer | np.bool_]) -> NDArray[np.bool_]:
    """True where a value differs from the one before it, and at the start."""
    changed = np.empty(len(values), np.bool_)
    changed[:1], changed[1:] = True, values[1:] != values[:-1]
    return changed


def _hashes(terms: Iterable[str]) -> Ints:
    return np.fromiter(map(hash, terms), np.int64) & ~_ROW_MASK
