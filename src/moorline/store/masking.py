"""Finds the sensitive stretches in JSON data, and puts placeholders there.

A value is often recognisable only where it first appears: a quote cuts it short, a reply repeats
a password without the word "password". So values are remembered, and their echoes masked too.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias, cast

from moorline.text.placeholders import PLACEHOLDER
from moorline.text.redaction import Kind, Span, find_sensitive, merged
from moorline.text.sensitive.values import LABEL_WORDS
from moorline.text.spelling import Respelled

_BARE_PLACEHOLDER = re.compile(rf'"(?:[^"\\]|\\.)*+"?|({PLACEHOLDER.pattern})', re.DOTALL)

_FRAGMENT = 7
_SHORTEST_VALUE = 6
_LONGEST_WORD = 11
"""Letters alone must run on for longer to be an echo, since keys contain words like "private"."""
_SHORTEST_LABELLED = 3
_LONGEST_LABELLED = 256
_EVERYDAY_WORDS = LABEL_WORDS | {"postgres", "example", "username", "testing", "localhost"}
"""Examples use them as passwords. Their echoes would be all over the code that comes with them."""
_STRUCTURAL_KEYS = ("role", "type", "category", "status")
_UNTELLING_KEYS = ("content", "text", "quote", *_STRUCTURAL_KEYS)
_SHORTEST_NUMBER = 10**5
_BYTES_PER_FRAGMENT = 100
_FEW = 100
"""Up to so many fragments, looking for each is quicker than looking up each place in a text."""
_SEPARATORS = re.compile(r"[\W_]+")
_NAME = re.compile("[a-z_]+")
_WORD = re.compile(r"[^\W_]+")

Placeholder: TypeAlias = Callable[[Kind, str], str]


class Secrets:
    """Sensitive values met so far. Case, width and separators do not disguise their echoes."""

    def __init__(self) -> None:
        self._values: dict[str, Kind] = {}
        self._squeezed: set[str] = set()
        self._fragments: dict[str, Kind] = {}
        self._sizes: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self._values)

    @property
    def nbytes(self) -> int:
        return _BYTES_PER_FRAGMENT * len(self._fragments)

    def copy(self) -> "Secrets":
        other = Secrets()
        other._values, other._fragments = self._values.copy(), self._fragments.copy()
        other._squeezed, other._sizes = self._squeezed.copy(), self._sizes
        return other

    def learn(self, data: Any) -> None:
        for text in _texts(data):
            for start, end, kind in _recognised(text):
                self._add(text[start:end], kind)

    def restore(self, placeholders: Mapping[str, str]) -> None:
        """Learn the values that were masked earlier, each under its placeholder."""
        for name, value in placeholders.items():
            self._add(value, cast(Kind, name[1:].partition(":")[0]))

    def find(self, text: str) -> list[Span]:
        if len(text) >= _SHORTEST_LABELLED and (kind := self._values.get(text)):
            return [Span(0, len(text), kind)]
        if len(text) < _SHORTEST_VALUE or _is_media(text):
            return []
        return merged([*_recognised(text), *self._echoes(text)])

    def _add(self, value: str, kind: Kind) -> None:
        if value in self._values:
            return
        self._values[value] = kind
        squeezed = _squeezed(Respelled(value).text)
        if len(squeezed) >= _SHORTEST_VALUE and squeezed not in _EVERYDAY_WORDS:
            size = min(len(squeezed), _FRAGMENT)
            self._sizes |= {size}
            self._squeezed.add(squeezed)
            self._fragments |= dict.fromkeys(_windows(squeezed, size), kind)

    def _echoes(self, text: str) -> Iterator[Span]:
        plain = Respelled(text)
        squeezed = _squeezed(plain.text)
        if len(self._fragments) <= _FEW and not any(f in squeezed for f in list(self._fragments)):
            return
        matches = merged(
            Span(start, start + size, self._fragments[window])
            for size in self._sizes
            for start, window in enumerate(_windows(squeezed, size))
            if window in self._fragments
        )
        words, word, passed = _WORD.finditer(plain.text), range(0), 0

        def place(position: int) -> int:
            nonlocal word, passed
            while position >= passed + len(word):
                word, passed = range(*next(words).span()), passed + len(word)
            return word[position - passed]

        for start, end, kind in matches:
            echo = squeezed[start:end]
            first, last = place(start), place(end - 1)
            is_whole_word = echo in self._squeezed and not _is_inside_word(plain.text, first, last)
            if is_whole_word or not echo.isalpha() or len(echo) > _LONGEST_WORD:
                yield Span(plain.original(first), plain.original(last + 1), kind)


def masked(data: Any, known: Secrets, placeholder: Placeholder) -> Any:
    def spliced(text: str, spans: Iterable[Span]) -> str:
        pieces, position = [], 0
        for start, end, kind in spans:
            pieces += [text[position:start], placeholder(kind, text[start:end])]
            position = end
        return "".join([*pieces, text[position:]])

    def parts(items: Iterable[Any], spans: deque[Span]) -> Iterator[Any]:
        """`spans` are in the parts' texts end to end, so they hold a value that two parts share."""
        offset = 0
        for item in items:
            if not _is_text_part(item):
                yield visit(item)
                continue
            text, own = item["text"], known.find(item["text"])
            while text and spans and spans[0].start < offset + len(text):
                start, end, kind = spans.popleft()
                own.append(Span(start - offset, min(end - offset, len(text)), kind))
                if end > offset + len(text):
                    spans.appendleft(Span(offset + len(text), end, kind))
            offset += len(text)
            yield visit(item | {"text": None}) | {"text": spliced(text, merged(own))}

    def kept(value: Any) -> Any:
        """The data's own structure stands, even where someone's password is "content"."""
        return value if isinstance(value, str) and _NAME.fullmatch(value) else visit(value)

    def visit(value: Any) -> Any:
        if isinstance(value, str):
            return spliced(value, known.find(value))
        if isinstance(value, Mapping):
            return {kept(key): visitor.get(key, visit)(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(parts(value, deque(known.find(_end_to_end(value)))))
        if (digits := _digits(value)) and (spans := known.find(digits)):
            return spliced(digits, spans)
        return value

    def arguments(value: Any) -> Any:
        """They are JSON in a string, where a placeholder for a bare number needs quotes."""
        text = visit(value)
        return (
            _BARE_PLACEHOLDER.sub(_quoted, text)
            if isinstance(value, str) and text != value
            else text
        )

    visitor = {"arguments": arguments, **dict.fromkeys(_STRUCTURAL_KEYS, kept)}
    return visit(data)


def _quoted(match: re.Match[str]) -> str:
    return f'"{match[1]}"' if match[1] else match[0]


def _texts(data: Any) -> Iterator[str]:
    """Each string and long number. A short one comes with its key, which may say what it is."""
    if isinstance(data, str):
        # A field's name or a role is no secret by itself, and most strings are one of those.
        if len(data) >= _SHORTEST_VALUE and not _NAME.fullmatch(data):
            yield data
    elif isinstance(data, Mapping):
        for key, item in data.items():
            if key in _UNTELLING_KEYS:
                yield from _texts(item)
                continue
            text = item if isinstance(item, str) else _digits(item)
            yield from _texts(key)
            yield from _texts(item)
            if _SHORTEST_LABELLED <= len(text) <= _LONGEST_LABELLED:
                quote = "'" if '"' in text else '"'
                yield f"{key}: {quote}{text}{quote}"
    elif isinstance(data, list | tuple):
        yield from _texts(_end_to_end(data))
        for item in data:
            yield from _texts(item)
    elif digits := _digits(data):
        yield digits


def _recognised(text: str) -> list[Span]:
    spans = [] if _is_media(text) else find_sensitive(text)
    return [span for span in spans if not PLACEHOLDER.fullmatch(text, span.start, span.end)]


def _is_inside_word(text: str, first: int, last: int) -> bool:
    """As "dragon" is in "dragonfly". Only small letters count, so `myDragonPw` still holds it."""
    continues_before = "a" <= text[first - 1 : first] <= "z" and text[first].islower()
    return continues_before or "a" <= text[last + 1 : last + 2] <= "z"


def _is_media(text: str) -> bool:
    return text.startswith("data:") and ";base64," in text[:100] and " " not in text


def _is_text_part(item: object) -> bool:
    return isinstance(item, dict) and isinstance(item.get("text"), str)


def _end_to_end(items: Iterable[Any]) -> str:
    texts = [item["text"] for item in items if _is_text_part(item)]
    return "".join(texts) if len(texts) > 1 else ""


def _digits(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if isinstance(value, int) and value >= _SHORTEST_NUMBER else ""


def _squeezed(text: str) -> str:
    # The dotted capital I is the one letter that grows when it is lowered.
    return _SEPARATORS.sub("", text).replace("İ", "i").lower()


def _windows(text: str, size: int) -> Iterator[str]:
    return (text[start : start + size] for start in range(len(text) - size + 1))
