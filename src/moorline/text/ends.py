"""Recognises a shortened copy of a text from hashes of its two ends, when the text is gone.

Only letters and digits count. The first 12, 24, 48, … bytes of them are hashed, and the last
likewise. The steps double so that the hashes cannot be guessed one after another to the end.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from operator import eq
from typing import Literal, Self, TypeAlias

Hash: TypeAlias = Callable[[bytes], bytes]
End: TypeAlias = Literal["opening", "closing"]

SHORTEST = 12
_MARK_BYTES = 8
# Escapes and entities are passed over, since a copy may have them and the text not.
_TOKEN = re.compile(r"\\[nrt]|&(?:amp|lt|gt|quot|apos|#x?\d+);|([^\W_]+)")

_SPEAKER = "user|human|query|message|assistant|ai|bot|model|response|system|tool|用户|助手"
SPEAKER_LABEL = re.compile(
    rf"^[^\w\n]{{0,4}}(?:{_SPEAKER})\*{{0,2}}[:：]\*{{0,2}}"
    rf"|</?(?:{_SPEAKER}|chat_history|conversation)\b[^<>\n]{{0,60}}>",
    re.IGNORECASE | re.MULTILINE,
)
ELLIPSIS = re.compile(r"\.\.\.|…")
# Where a shortened copy may stop. Their order is part of what is stored.
_BREAKS = (SPEAKER_LABEL, re.compile(r"\n"), ELLIPSIS, re.compile(r'["`]'))
_LONGEST_BREAK = 80


@dataclass(frozen=True, slots=True)
class Ends:
    openings: tuple[bytes, ...]
    closings: tuple[bytes, ...]
    breaks: int
    """One bit for each kind of break that the text holds, and at which a copy need not stop."""

    @classmethod
    def of(cls, text: str, hash_of: Hash) -> Self:
        letters = _spelled("".join(_TOKEN.findall(text)))
        sizes = list(_sizes(len(letters)))
        return cls(
            tuple(_mark(letters[:size], hash_of) for size in sizes),
            tuple(_mark(letters[-size:], hash_of) for size in sizes),
            sum(1 << bit for bit, kind in enumerate(_BREAKS) if kind.search(text)),
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        marks = tuple(data[at : at + _MARK_BYTES] for at in range(1, len(data), _MARK_BYTES))
        return cls(marks[: len(marks) // 2], marks[len(marks) // 2 :], data[0])

    def __bytes__(self) -> bytes:
        return b"".join([bytes([self.breaks]), *self.openings, *self.closings])


@dataclass(frozen=True, slots=True)
class Copy:
    start: int
    end: int
    matched: int
    """How many bytes of it are known to be the text's. The rest may be."""
    stops: bool
    """It ends at a break, as a copy would. Otherwise another text may just begin alike."""
    whole: bool = False


class Letters:
    """A text in which to look for copies."""

    def __init__(self, text: str, hash_of: Hash) -> None:
        self._text, self._hash_of = text, hash_of
        self._words = [token for token in _TOKEN.finditer(text) if token[1]]
        spelled = [_spelled(word[0]) for word in self._words]
        self._letters = b"".join(spelled)
        self._offsets = [0, *accumulate(map(len, spelled))]

    def openings(self, starts: list[int] | None = None) -> dict[bytes, list[int]]:
        """The places where a copy may begin, by first mark: every word, or those at `starts`."""
        numbers = range(len(self._words)) if starts is None else set(map(self._word_at, starts))
        return self._by_mark((self._offsets[n], self._offsets[n]) for n in numbers)

    def closings(self) -> dict[bytes, list[int]]:
        return self._by_mark((offset - SHORTEST, offset) for offset in self._offsets)

    def second_mark(self, end: End, place: int) -> bytes:
        start = place if end == "opening" else max(place - 2 * SHORTEST, 0)
        return _mark(self._letters[start : start + 2 * SHORTEST], self._hash_of)

    def copy_from(self, place: int, ends: Ends) -> Copy:
        """The copy that begins at one of the `openings`."""
        matched = self._matched(ends.openings, lambda size: self._letters[place : place + size])
        if matched == SHORTEST << len(ends.openings) - 1 and (
            end := self._close(place, matched, ends)
        ):
            return Copy(self._start_at(place), self._end_at(end), end - place, True, whole=True)
        known, furthest = self._end_at(place + matched), self._end_at(place + 2 * matched)
        found = [each.start() for each in self._breaks(ends, known, furthest + _LONGEST_BREAK)]
        stop = min(found, default=len(self._text))
        stops = stop <= furthest or self._word_at(furthest) == self._word_at(stop)
        return Copy(self._start_at(place), stop if stops else furthest, matched, stops)

    def copy_until(self, place: int, ends: Ends) -> Copy:
        """The copy that ends at one of the `closings`."""
        matched = self._matched(
            ends.closings, lambda size: self._letters[max(place - size, 0) : place]
        )
        known, furthest = self._start_at(place - matched), self._start_at(place - 2 * matched)
        found = [each.end() for each in self._breaks(ends, furthest - _LONGEST_BREAK, known)]
        stop = max(found, default=0)
        stops = stop >= furthest or self._word_at(stop) == self._word_at(furthest)
        return Copy(stop if stops else furthest, self._end_at(place), matched, stops)

    def _close(self, place: int, matched: int, ends: Ends) -> int | None:
        """Where a copy ends that has the text's longest opening, if it has its closing too."""
        first, last = (bisect_left(self._offsets, place + n * matched) for n in (1, 2))
        for end in self._offsets[first:last]:
            marks = (_mark(self._letters[end - n : end], self._hash_of) for n in _sizes(matched))
            if all(map(eq, marks, ends.closings)):
                return end
        return None

    def _by_mark(self, windows: Iterable[tuple[int, int]]) -> dict[bytes, list[int]]:
        found: dict[bytes, list[int]] = {}
        for start, place in windows:
            if 0 <= start <= len(self._letters) - SHORTEST:
                mark = _mark(self._letters[start : start + SHORTEST], self._hash_of)
                found.setdefault(mark, []).append(place)
        return found

    def _matched(self, marks: tuple[bytes, ...], letters: Callable[[int], bytes]) -> int:
        size = SHORTEST
        for mark in marks[1:]:
            if _mark(letters(2 * size), self._hash_of) != mark:
                break
            size *= 2
        return size

    def _breaks(self, ends: Ends, start: int, end: int) -> Iterator[re.Match[str]]:
        for bit, kind in enumerate(_BREAKS):
            if not ends.breaks >> bit & 1:
                yield from kind.finditer(self._text, max(start, 0), end)

    def _word_at(self, position: int) -> int:
        return bisect_left(self._words, position, key=lambda word: word.start())

    def _start_at(self, offset: int) -> int:
        """Where the word begins that holds a byte of the letters."""
        return self._words[max(bisect_right(self._offsets, offset) - 1, 0)].start()

    def _end_at(self, offset: int) -> int:
        """Where the word ends that holds the byte before."""
        return self._words[min(bisect_left(self._offsets, offset), len(self._words)) - 1].end()


def _spelled(word: str) -> bytes:
    return word.casefold().encode(errors="surrogatepass")


def _sizes(most: int) -> Iterator[int]:
    size = SHORTEST
    while size <= most:
        yield size
        size *= 2


def _mark(letters: bytes, hash_of: Hash) -> bytes:
    return hash_of(letters)[:_MARK_BYTES]
