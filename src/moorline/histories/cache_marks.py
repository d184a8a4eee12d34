"""Prompt-cache breakpoints, which clients move to the newest messages with every request."""

from collections.abc import Iterator
from typing import Any

from moorline.graph.messages import CACHE_MARKS, Message
from moorline.histories.history import is_system


def drop_old_marks(assembled: list[Message], sent: list[Message]) -> None:
    """Keep no more than the client sent. Each stored turn has its own, and Claude allows four."""
    if marks := list(_marks(assembled)):
        surplus = max(len(marks) - len(list(_marks(sent))), 0)
        for holder, name in marks[:surplus]:
            del holder[name]


def _marks(messages: list[Message]) -> Iterator[tuple[dict[str, Any], str]]:
    for message in messages:
        content = message.get("content")
        holders = [message, *content] if isinstance(content, list) else [message]
        if not is_system(message):
            yield from ((each, name) for each in holders for name in CACHE_MARKS if name in each)
