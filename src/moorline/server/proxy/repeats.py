"""A stored reply, given again to a client that has retried its request."""

import json
from collections.abc import Sequence

from fastapi import Response

from moorline.graph.messages import Message
from moorline.graph.node import Node
from moorline.server.proxy.events import event


def repeated(replies: Sequence[Node], streamed: bool, headers: dict[str, str]) -> Response:
    first = replies[0]
    body = {
        "id": f"chatcmpl-{first.id}",
        "object": "chat.completion.chunk" if streamed else "chat.completion",
        "created": int(first.created),
        "model": first.metadata.get("model", ""),
        "usage": first.metadata.get("usage"),
        "choices": [
            {"index": index, "finish_reason": reply.metadata["finish_reason"]}
            | ({"delta": _as_delta(reply.message)} if streamed else {"message": reply.message})
            for index, reply in enumerate(replies)
        ],
    }
    if streamed:
        return Response(event(body) + b"data: [DONE]\n\n", 200, headers, "text/event-stream")
    return Response(json.dumps(body), 200, headers, "application/json")


def _as_delta(message: Message) -> Message:
    calls = [call | {"index": n} for n, call in enumerate(message.get("tool_calls") or ())]
    return message | {"tool_calls": calls} if calls else message
