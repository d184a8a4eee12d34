"""A stored reply, given again to a client that has retried its request."""

import json

from fastapi import Response

from moorline.graph.node import Node
from moorline.server.proxy.events import event


def repeated(reply: Node, streamed: bool, headers: dict[str, str]) -> Response:
    message, metadata = reply.message, reply.metadata
    envelope = {
        "id": f"chatcmpl-{reply.id}",
        "created": int(reply.created),
        "model": metadata.get("model", ""),
        "usage": metadata.get("usage"),
    }
    choice = {"index": 0, "finish_reason": metadata["finish_reason"]}
    if not streamed:
        whole = envelope | {"object": "chat.completion", "choices": [choice | {"message": message}]}
        return Response(json.dumps(whole), 200, headers, "application/json")
    if calls := message.get("tool_calls"):
        message = message | {"tool_calls": [call | {"index": n} for n, call in enumerate(calls)]}
    chunk = envelope | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    return Response(event(chunk) + b"data: [DONE]\n\n", 200, headers, "text/event-stream")
