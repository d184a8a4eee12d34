"""Side calls paste the chat into one text, which may hold what was deleted, muted or edited.

Of a deleted message only a hash is left. So the text is cut wherever a pasted message might begin
or end, and each stretch is hashed.
"""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from moorline.assemble.wording import ENGLISH
from moorline.graph.messages import Message
from moorline.histories.history import Chat, digest_of
from moorline.histories.steering import is_altered
from moorline.store.store import Store

_SPEAKER = "user|human|query|message|assistant|ai|bot|model|response|system|tool|用户|助手"
_SEAM = re.compile(
    rf"^[^\w\n]{{0,4}}(?:{_SPEAKER})\*{{0,2}}[:：]\*{{0,2}}"
    rf"|</?(?:{_SPEAKER}|chat_history|conversation)\b[^<>\n]{{0,60}}>",
    re.IGNORECASE | re.MULTILINE,
)
_LINE = re.compile(r"^(?:[^:：\n]{1,200}[:：])?(.*)", re.MULTILINE)
_BREAK = re.compile(r"\n+")
_JSON_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*+)"?')
_FENCES = ('"""', "```", '"')
_ROLES = ("user", "assistant", "tool")
# How many seams a message may itself hold, and how many lines an instruction beside it may take.
_INNER_SEAMS, _INSTRUCTION_LINES = 8, 24


def without_pasted(store: Store, chat: Chat, messages: list[Message]) -> list[Message]:
    """With `[deleted]` for each whole copy. It is the same list if there is none."""
    if not (digests := _altered_digests(store, chat)):
        return messages

    def is_withheld(text: str) -> bool:
        copies = ({"role": role, "content": text} for role in _ROLES)
        return any(digest_of(copy, store.vault) in digests for copy in copies)

    def cleaned(holder: Any, key: str) -> Any:
        value = holder.get(key) if isinstance(holder, dict) else None
        if isinstance(value, list):
            return holder | {key: [cleaned(part, "text") for part in value]}
        return holder | {key: _blanked(value, is_withheld)} if isinstance(value, str) else holder

    result = [cleaned(message, "content") for message in messages]
    return messages if result == messages else result


def _altered_digests(store: Store, chat: Chat) -> set[bytes]:
    """A side call that names no session may be about any of the caller's."""

    def is_edited(session: str, seq: int) -> bool:
        with store.reading(session) as records:
            return bool((node := records.node(seq)) and is_altered(node, store.vault))

    catalog = store.catalog(chat.owner)
    rows = catalog.changed_messages(chat.name, user=chat.user, credential=chat.credential)
    return {digest for session, seq, digest, gone in rows if gone or is_edited(session, seq)}


def _blanked(text: str, is_withheld: Callable[[str], bool]) -> str:
    found = []
    for start, end in _stretches(text):
        stretch = text[start:end].strip()
        fenced = (stretch[len(f) : -len(f)] for f in _FENCES if stretch.startswith(f))
        if copy := next(filter(is_withheld, filter(None, (stretch, *fenced))), None):
            found.append((at := text.index(copy, start), at + len(copy)))
    for string in _JSON_STRING.finditer(text):
        with suppress(ValueError):
            if string[1] and is_withheld(json.loads(string[0])):
                found.append(string.span(1))
    pieces: list[str] = []
    done = 0
    for start, end in sorted(found):
        if start >= done:
            pieces += text[done:start], ENGLISH.deleted
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    seams = list(_SEAM.finditer(text))
    starts, ends = [0, *(s.end() for s in seams)], [*(s.start() for s in seams), len(text)]
    for number, start in enumerate(starts):
        yield from ((start, end) for end in ends[number : number + 1 + _INNER_SEAMS])
    # A line, with or without a speaker's name before it.
    for line in _LINE.finditer(text):
        yield from {line.span(), line.span(1)}
    # All that follows an instruction, and a last message up to one.
    for line in islice(_LINE.finditer(text), _INSTRUCTION_LINES):
        yield from ((start, len(text)) for start in {line.start(), line.start(1)})
    for end in deque(_BREAK.finditer(text, starts[-1]), _INSTRUCTION_LINES):
        yield from ((start, end.start()) for start in starts[-1 - _INNER_SEAMS :])
