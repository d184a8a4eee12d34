"""A streamed reply on its way through: read for the record, and changed only where it must be."""

import json
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from moorline.text.placeholders import Restorer, restored
from moorline.wire.chat.replies import Accumulator
from moorline.wire.parts import Completion, Json

_TEXT_FIELDS = ("content", "reasoning_content", "reasoning", "refusal")


async def lines_of(chunks: AsyncIterator[bytes]) -> AsyncGenerator[list[bytes], None]:
    """The whole lines in each read, with their ends. Splitting text would also split at U+2028."""
    held = bytearray()
    async for chunk in chunks:
        held += chunk
        if b"\n" in chunk:
            end = held.rindex(b"\n") + 1
            yield bytes(held[:end]).splitlines(keepends=True)
            del held[:end]
    if held:
        yield [bytes(held) + b"\n\n"]


def event(data: Json) -> bytes:
    return b"data: %s\n\n" % json.dumps(data).encode()


def replayed(replies: Sequence[Completion], name: str, created: float, streamed: bool) -> bytes:
    """A response that gives stored replies again, as a body or as a stream of one chunk."""
    choices = []
    for index, reply in enumerate(replies):
        message = reply.message
        if streamed and (calls := message.get("tool_calls")):
            message = message | {"tool_calls": [c | {"index": n} for n, c in enumerate(calls)]}
        choice = {"index": index, "finish_reason": reply.finish_reason}
        choices.append(choice | {"delta" if streamed else "message": message})
    body = {
        "id": f"chatcmpl-{name}",
        "object": "chat.completion.chunk" if streamed else "chat.completion",
        "created": int(created),
        "model": replies[0].model or "",
        "usage": replies[0].usage,
        "choices": choices,
    }
    return event(body) + b"data: [DONE]\n\n" if streamed else json.dumps(body).encode()


class EventFilter:
    def __init__(self, placeholders: Mapping[str, str], hide_usage: bool) -> None:
        """`hide_usage` is for a client that did not ask for it, and may trip over its chunk."""
        self.ended = False
        """Whether the upstream has said that it is done, or that it failed."""
        self._accumulator = Accumulator()
        self._restorer = _ChunkRestorer(placeholders) if placeholders else None
        self._hide_usage = hide_usage
        self._failed = False

    @property
    def completions(self) -> list[Completion]:
        """Some servers end a whole reply with no finish reason."""
        found = self._accumulator.completions
        if self.ended and not self._failed:
            return [replace(each, finish_reason=each.finish_reason or "stop") for each in found]
        return found

    def feed(self, line: bytes) -> bytes:
        """What the client gets for one line."""
        if not line.startswith(b"data:"):
            return line
        if (data := line[5:].strip()) == b"[DONE]":
            self.ended = True
            return self.flush() + line
        try:
            chunk = json.loads(data)
            self._accumulator.feed(chunk)
        except (ValueError, AttributeError, TypeError):
            return line
        if chunk.get("error"):
            self.ended = self._failed = True
        if self._hide_usage and chunk.get("usage") and not chunk.get("choices"):
            return b""
        return event(self._restorer.feed(chunk))[:-1] if self._restorer else line

    def flush(self) -> bytes:
        """Text that was held back because it might have become a placeholder."""
        rest = self._restorer and self._restorer.flush()
        return event(rest) if rest else b""


class _ChunkRestorer:
    """Each text of each choice, and each call's arguments, is a stream of its own."""

    def __init__(self, placeholders: Mapping[str, str]) -> None:
        self._placeholders = placeholders
        self._streams: defaultdict[Any, defaultdict[Any, Restorer]] = defaultdict(
            partial(defaultdict, partial(Restorer, placeholders))
        )
        self._last: Json = {}

    def feed(self, chunk: Json) -> Json:
        for choice in chunk.get("choices") or ():
            delta = choice["delta"] = choice.get("delta") or {}
            streams = self._streams[choice.get("index", 0)]
            for name in _TEXT_FIELDS:
                if isinstance(delta.get(name), str):
                    delta[name] = streams[name].feed(delta[name])
            for call in delta.get("tool_calls") or ():
                _restore_arguments(call.get("function"), streams, call.get("index") or 0)
            _restore_arguments(delta.get("function_call"), streams, None)
            if choice.get("finish_reason"):
                _release(streams, delta)
            self._last = chunk
        whole: Json = restored(chunk, self._placeholders)
        return whole

    def flush(self) -> Json | None:
        choices = [
            {"index": index, "delta": delta, "finish_reason": None}
            for index, streams in self._streams.items()
            if (delta := _release(streams, {}))
        ]
        return self._last | {"choices": choices} if choices else None


def _restore_arguments(function: Any, streams: Mapping[Any, Restorer], index: int | None) -> None:
    if isinstance(function, dict) and isinstance(function.get("arguments"), str):
        function["arguments"] = streams[index].feed(function["arguments"])


def _release(streams: Mapping[Any, Restorer], delta: Json) -> Json:
    for key, stream in streams.items():
        if not (held := stream.flush()):
            continue
        if isinstance(key, str):
            delta[key] = (delta.get(key) or "") + held
        elif key is None:
            call = delta["function_call"] = delta.get("function_call") or {}
            call["arguments"] = (call.get("arguments") or "") + held
        else:
            rest = {"index": key, "function": {"arguments": held}}
            delta["tool_calls"] = [*(delta.get("tool_calls") or ()), rest]
    return delta
