"""A request's body: what it asks for, and the body that goes to the model."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from moorline.wire.chat.reading import CACHE_MARKS
from moorline.wire.parts import SYSTEM_ROLES, Json, Message

_PERSONAL_FIELDS = ("user", "safety_identifier", "prediction")


class Body(NamedTuple):
    """What Moorline reads of a request's payload. Every other field passes through."""

    payload: Json

    @property
    def messages(self) -> list[Message] | None:
        """None unless they are a list of objects. What is in those is not checked."""
        messages = self.payload.get("messages")
        listed = isinstance(messages, list) and all(isinstance(each, dict) for each in messages)
        return messages if listed else None

    @property
    def tools(self) -> Sequence[Json]:
        tools = self.payload.get("tools") or self.payload.get("functions")
        return tools if isinstance(tools, list) else ()

    @property
    def model(self) -> str:
        return str(self.payload.get("model") or "")

    @property
    def reply_limit(self) -> int | None:
        """The most tokens that the reply may take."""
        limit = self.payload.get("max_completion_tokens") or self.payload.get("max_tokens")
        return limit if isinstance(limit, int) and limit > 0 else None

    @property
    def end_user(self) -> object:
        return self.payload.get("user") or self.payload.get("safety_identifier")

    @property
    def streamed(self) -> bool:
        return bool(self.payload.get("stream"))

    @property
    def streams_usage(self) -> bool:
        options = self.payload.get("stream_options") or {}
        return not isinstance(options, dict) or bool(options.get("include_usage"))

    def with_tools(self, tools: Sequence[Json]) -> "Body":
        rest = {name: value for name, value in self.payload.items() if name != "tools"}
        return Body(rest | {"tools": list(tools)} if tools else rest)

    def sending(self, messages: list[Message], mask: Callable[[Any], Any], usage: bool) -> "Body":
        """With these messages, and `mask` applied to the fields about the end user.

        `usage` has a stream report its usage. This is the same object if nothing changes.
        """
        payload = self.payload
        changes: Json = {"messages": messages}
        changes |= {name: mask(payload[name]) for name in _PERSONAL_FIELDS if name in payload}
        if usage and self.streamed and not self.streams_usage:
            options = payload.get("stream_options") or {}
            changes["stream_options"] = options | {"include_usage": True}
        same = all(value == payload.get(name) for name, value in changes.items())
        return self if same else Body(payload | changes)


def drop_old_marks(assembled: list[Message], sent: Sequence[Message]) -> None:
    """Keep no more cache marks than the client sent.

    Clients move their marks to the newest turn, so each stored one has its own. Claude allows four.
    """
    if marks := list(_marks(assembled)):
        surplus = max(len(marks) - len(list(_marks(sent))), 0)
        for holder, name in marks[:surplus]:
            del holder[name]


def _marks(messages: Sequence[Message]) -> Iterator[tuple[Json, str]]:
    for message in messages:
        content = message.get("content")
        holders = [message, *content] if isinstance(content, list) else [message]
        if message.get("role") not in SYSTEM_ROLES:
            yield from ((each, name) for each in holders for name in CACHE_MARKS if name in each)
