import json
import time

from tests.turn.clients.client import user


def post(server, messages, headers=None, **fields):
    messages = [user(messages)] if isinstance(messages, str) else messages
    body = json.dumps({"model": "mock", "messages": messages, **fields})
    return server.http.post("/v1/chat/completions", content=body, headers=headers)


def stored(server):
    """The nodes of the newest session."""
    return server.engine.sessions()[0].nodes()


def chunks(response):
    lines = response.content.splitlines()
    return [json.loads(line[5:]) for line in lines if line.startswith(b"data: {")]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
