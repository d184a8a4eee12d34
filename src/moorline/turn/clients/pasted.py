"""Clients paste the chat into one text, which may hold what was deleted, muted or edited.

Of a deleted message only hashes are left. So the text is cut wherever a pasted message might begin
or end and each stretch is hashed, and a shortened copy is found by the hashes of its ends.
"""

import json
import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from moorline.assemble.wording import ENGLISH
from moorline.store.catalog import label
from moorline.store.digests import digest_of
from moorline.store.store import Store
from moorline.store.withheld import Withheld
from moorline.text.ends import ELLIPSIS, SHORTEST, SPEAKER_LABEL, Copy, End, Ends, Letters
from moorline.turn.request import Request
from moorline.wire import Message, said, with_each_text

_Span: TypeAlias = tuple[int, int]

_LINE = re.compile(r"^(?:[^:：\n]{1,200}[:：])?(.*)", re.MULTILINE)
_BREAK = re.compile(r"\n+")
_JSON_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*+)"?')
_JSON_CONTENT = re.compile(r'"(?:content|text)":\s*(?=")')
_BEFORE_A_COPY = re.compile(r"""[:：\n"'“「>\]=]|\\n""")
_FENCES = ('"""', "```", '"')
_ROLES = ("user", "assistant", "tool")
# How many labels a message may itself hold, and how many lines an instruction beside it may take.
_INNER_LABELS, _INSTRUCTION_LINES = 8, 24
# How far a label may stand from the first word, and how much of a text shows it to be a transcript.
_BEFORE_A_WORD, _SAMPLE = 6, 20_000
_TELLING_BYTES = 2 * SHORTEST


class Pastes:
    """Finds a caller's stored messages inside other texts.

    A short message could be anyone's, so where a session is named only its own count.
    """

    def __init__(self, store: Store, request: Request) -> None:
        self._vault = store.vault
        self._name = label(request.name, store.vault)
        catalog = store.catalog(request.owner)
        self._withheld = catalog.withheld(user=request.user, credential=request.credential)

    def repeats_turns(self, text: str) -> bool:
        """Whether a text gives two stored turns or more under their speakers' labels."""
        quoted = self._digests(text[:_SAMPLE], _labelled(text[:_SAMPLE]))
        if not quoted:
            return False
        stored = self._withheld.still_sent(quoted)
        stored |= {row.digest for row in self._withheld.having(quoted, self._name)}
        return len({span for digest in stored for span in quoted[digest]}) > 1

    def quotes_withheld(
        self, text: str, *, alone: bool = False, chore: bool = False, follows: bytes | None = None
    ) -> bool:
        """Whether a client has pasted a withheld message, and not just its user said it again.

        `alone` is for a system prompt or a request's only message, and `chore` for one that asks
        for a title or a summary. `follows` is the digest of the turn before the text.
        """
        starts = [mark.end() for mark in _BEFORE_A_COPY.finditer(text)]
        if not ((starts or chore or follows) and self._any_withheld):
            return False
        labels = {mark.end() for mark in SPEAKER_LABEL.finditer(text)}
        whole: dict[str, set[bytes]] = {}
        letters = Letters(text, self._vault.digest)
        for copy, row in self._copies(letters, "opening", letters.openings([0, *starts])):
            labelled = not labels.isdisjoint(range(copy.start - _BEFORE_A_WORD, copy.start + 1))
            quoted = labelled or (row.chosen and (chore or (alone and copy.start > _BEFORE_A_WORD)))
            if copy.whole:
                whole.setdefault(row.session, set()).add(row.digest)
                is_paste = quoted or row.follows == follows or len(whole[row.session]) > 1
            else:
                signs = chore, bool(ELLIPSIS.match(text, copy.end)), copy.matched >= _TELLING_BYTES
                is_paste = quoted and copy.stops and sum(signs) > 1
            if is_paste and self._withheld.without_common([row]):
                return True
        # Very short messages have no ends to be found by.
        if chore:
            rows = self._withheld.having(self._digests(text, _stretches(text)), self._name)
            if any(row.chosen for row in rows):
                return True
        return self.repeats_turns(text)

    def cleaned(self, message: Message) -> Message:
        """With `[deleted]` for each copy of a withheld message. The same object if it has none."""
        return with_each_text(message, self._blanked) if self._any_withheld else message

    @cached_property
    def _any_withheld(self) -> bool:
        return self._withheld.exist()

    def _blanked(self, text: str) -> str:
        contents = {field.end() for field in _JSON_CONTENT.finditer(text)}
        text = _JSON_STRING.sub(lambda s: self._blanked_string(s, s.start() in contents), text)
        stretches = self._digests(text, _stretches(text))
        rows = self._withheld.having(stretches, self._name)
        whole = [
            span for row in self._withheld.without_common(rows) for span in stretches[row.digest]
        ]
        parts = list(self._shortened(text))
        if parts:
            # A whole message is known exactly, whether it is withheld or only begins alike.
            exact = [span for d in self._withheld.still_sent(stretches) for span in stretches[d]]
            parts = _outside(parts, _merged(whole + exact))
        return _replaced(text, whole + parts)

    def _blanked_string(self, string: re.Match[str], is_content: bool) -> str:
        """Escapes hide a copy, and no copy runs on past the string that holds its message."""
        with suppress(ValueError):
            if (is_content or "\\" in string[1]) and (
                new := self._blanked(old := json.loads(string[0]))
            ) != old:
                return json.dumps(new, ensure_ascii=string[0].isascii())
        return string[0]

    def _shortened(self, text: str) -> Iterator[_Span]:
        letters = Letters(text, self._vault.digest)
        copies = [
            *self._copies(letters, "opening", letters.openings()),
            *self._copies(letters, "closing", letters.closings()),
        ]
        secret = {row.digest for row in self._withheld.without_common([row for _, row in copies])}
        for copy, row in copies:
            signs = copy.stops, copy.matched >= _TELLING_BYTES
            # Whole sessions are deleted in such numbers that one sign alone is often chance.
            if row.digest in secret and (copy.whole or (any if row.chosen else all)(signs)):
                copied = text[copy.start : copy.end]
                yield copy.end - len(copied.lstrip()), copy.start + len(copied.rstrip())

    def _copies(
        self, letters: Letters, end: End, places: dict[bytes, list[int]]
    ) -> Iterator[tuple[Copy, Withheld]]:
        """Thousands of deleted sessions' turns may begin alike, so those go by a longer mark."""
        by_mark: defaultdict[bytes, list[tuple[Ends, Withheld]]] = defaultdict(list)
        met = set()
        for row in self._withheld.with_end(end, places):
            if row.ends:
                marks = row.ends.openings if end == "opening" else row.ends.closings
                by_mark[marks[0] if row.chosen else marks[:2][-1]].append((row.ends, row))
                met.add(marks[0])
        copy_at = letters.copy_from if end == "opening" else letters.copy_until
        for first in met:
            for place in places[first]:
                for ends, row in by_mark[first] + by_mark[letters.second_mark(end, place)]:
                    yield copy_at(place, ends), row

    def _digests(self, text: str, stretches: Iterable[_Span]) -> dict[bytes, set[_Span]]:
        """The digest that each stretch would have as a message, in any role."""
        found: dict[bytes, set[_Span]] = {}
        for start, end in set(stretches):
            stretch = text[start:end].strip()
            fenced = (stretch[len(f) : -len(f)] for f in _FENCES if stretch.startswith(f))
            for copy in filter(None, (stretch, *fenced)):
                span = (at := text.index(copy, start), at + len(copy))
                for role in _ROLES:
                    digest = digest_of(said(role, copy), self._vault)
                    found.setdefault(digest, set()).add(span)
        return found


def _merged(spans: list[_Span]) -> list[_Span]:
    merged: list[_Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


def _outside(spans: list[_Span], others: list[_Span]) -> list[_Span]:
    """Those that neither begin nor end in one of `others`, which are merged."""
    edges = [edge for span in others for edge in span]
    return [s for s in spans if not any(bisect_right(edges, at) % 2 for at in (s[0], s[1] - 1))]


def _replaced(text: str, spans: list[_Span]) -> str:
    edges = [0, *(edge for span in _merged(spans) for edge in span), len(text)]
    return ENGLISH.deleted.join(map(text.__getitem__, map(slice, edges[::2], edges[1::2])))


def _labelled(text: str) -> Iterator[_Span]:
    """What follows each speaker's label: up to another, up to an instruction, or in JSON."""
    labels = list(SPEAKER_LABEL.finditer(text))
    starts, ends = [each.end() for each in labels], [*(each.start() for each in labels), len(text)]
    for number, start in enumerate(starts, 1):
        yield from ((start, end) for end in ends[number : number + 1 + _INNER_LABELS])
    for end in deque(_BREAK.finditer(text, starts[-1]), _INSTRUCTION_LINES) if starts else ():
        yield from ((start, end.start()) for start in starts[-1 - _INNER_LABELS :])
    for field in _JSON_CONTENT.finditer(text):
        if string := _JSON_STRING.match(text, field.end()):
            yield string.span(1)


def _stretches(text: str) -> Iterator[_Span]:
    yield from _labelled(text)
    yield from (string.span(1) for string in _JSON_STRING.finditer(text))
    # A line, with or without a speaker's name before it.
    for line in _LINE.finditer(text):
        yield from (line.span(), line.span(1))
    # All that follows an instruction, and all that comes before a label or an instruction.
    for line in islice(_LINE.finditer(text), _INSTRUCTION_LINES):
        yield from ((line.start(), len(text)), (line.start(1), len(text)))
    labels = islice(SPEAKER_LABEL.finditer(text), 1 + _INNER_LABELS)
    for end in (*labels, *deque(_BREAK.finditer(text), _INSTRUCTION_LINES)):
        yield 0, end.start()
