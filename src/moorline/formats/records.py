"""The records of a JSON or JSON Lines file, one in memory at a time.

The standard decoder does the parsing. Unlike the streaming parsers it accepts the half emoji
and NaN that real exports hold, and it lets reading go on after one bad line.
"""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from moorline.errors import InvalidInputError, LimitError
from moorline.phrases.problems import Problem

RECORD_CHARACTERS = 100_000_000

_CHUNK_BYTES = 1 << 20
_LONGEST_LITERAL = 12
_SIGNIFICANT = re.compile(r"[^ \t\r\n\ufeff]")
_NEXT_LINE = re.compile(r"\n[{\[]")
_STUB = re.compile(r'[\w.+\\-]*"?\s*')  # All that is left is part of a number, a word or an escape.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def records_in(stream: IO[bytes]) -> Iterator[Any]:
    """Each record, or in place of one that is broken, the error.

    Wrappers are opened. Bare messages, in an array or one a line, become `{"messages": [...]}`.
    """
    return _grouped(_values(_Text(stream)))


def _values(text: "_Text") -> Iterator[Any]:
    while opening := text.peek():
        try:
            yield from _grouped(text.items()) if opening == "[" else _unwrapped(text.value())
        except json.JSONDecodeError as error:
            yield text.recover(error)


def _unwrapped(value: Any) -> Iterator[Any]:
    inner = value.get("conversations") if isinstance(value, dict) else None
    if isinstance(inner, list) and inner and not any(map(is_message, inner)):
        yield from inner
    else:
        yield value


def _grouped(items: Iterator[Any]) -> Iterator[Any]:
    messages: list[Any] = []
    for item in items:
        if is_message(item) or (messages and not isinstance(item, InvalidInputError)):
            messages.append(item)
        else:
            yield {"messages": item} if isinstance(item, list) else item
    if messages:
        yield {"messages": messages}


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and (
        ("role" in value and ("content" in value or "tool_calls" in value))
        or ("from" in value and "value" in value)
    )


class _Text:
    """A window on a stream, which grows until it holds the next value."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.line = 1
        self._stream = stream
        self._decode = codecs.getincrementaldecoder("utf-8")().decode
        self._window = ""
        self._at = 0

    def peek(self) -> str:
        while not (found := _SIGNIFICANT.search(self._window, self._at)):
            self._advance(len(self._window))
            if not self._grow():
                return ""
        self._advance(found.start())
        return found[0]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._window, self._at)
            except json.JSONDecodeError as error:
                if not (_ran_out(error) and self._grow()):
                    raise
            except ValueError:
                raise LimitError(Problem.JSON_NUMBER_TOO_LONG(line=self.line)) from None
            else:
                self._advance(end)
                return value

    def items(self) -> Iterator[Any]:
        self._advance(self._at + 1)
        while self.peek() != "]":
            yield self.value()
            if self.peek() == ",":
                self._advance(self._at + 1)
            elif self.peek() != "]":
                raise json.JSONDecodeError("Expecting ',' or ']'", self._window, self._at)
        self._advance(self._at + 1)

    def recover(self, error: json.JSONDecodeError) -> InvalidInputError:
        """Go past a broken value, and say what is wrong with it."""
        start = self.line
        line = start + self._window.count("\n", self._at, error.pos)
        if self._skip_line():
            return InvalidInputError(Problem.JSON_LINE_INVALID(line=start))
        if error.msg.startswith("Unterminated") or _STUB.fullmatch(error.doc, error.pos):
            return InvalidInputError(Problem.JSON_TRUNCATED(line=line))
        cause = error.msg.removesuffix(" at")
        return InvalidInputError(Problem.JSON_INVALID(line=line, cause=cause))

    def _skip_line(self) -> bool:
        """Go to the next line that opens a record, if there is one."""
        while not (found := _NEXT_LINE.search(self._window, self._at)):
            self._advance(max(self._at, len(self._window) - 1))
            if not self._grow():
                self._advance(len(self._window))
                return False
        self._advance(found.start())
        return True

    def _advance(self, to: int) -> None:
        self.line += self._window.count("\n", self._at, to)
        self._at = to

    def _grow(self) -> bool:
        held = len(self._window) - self._at
        if held > RECORD_CHARACTERS:
            raise LimitError(Problem.RECORD_TOO_LONG(line=self.line, limit=RECORD_CHARACTERS))
        data = self._stream.read(max(_CHUNK_BYTES, min(held, RECORD_CHARACTERS - held)))
        if data:
            self._window, self._at = self._window[self._at :] + self._decode(data), 0
        return bool(data)


def _ran_out(error: json.JSONDecodeError) -> bool:
    return error.msg.startswith("Unterminated") or error.pos > len(error.doc) - _LONGEST_LITERAL
