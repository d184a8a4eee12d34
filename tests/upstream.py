"""A scripted OpenAI-compatible server on real HTTP, as strict about message order as any provider.

    with Upstream() as upstream:
        upstream.script("Hello", Reply(status=429, headers={"Retry-After": "1"}))
        Model("mock", upstream.url).complete([{"role": "user", "content": "Hi"}])
        upstream.requests[-1].messages

`python -m tests.upstream --port N` runs it alone. There, POST /script takes a list of replies
(strings, or objects with Reply's fields) and GET /requests returns what was received.
"""

import argparse
import json
import re
import select
import socket
import sys
import threading
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DEFAULT_TEXT = "This is a scripted reply."


def problems(messages):
    """Why a strict provider or chat template would refuse these messages. Empty if none would."""
    found = []
    unanswered = []  # of the latest assistant message only, since ids can repeat within a run
    previous = None
    for position, message in enumerate(messages):
        role, faults = message.get("role"), []
        if role != "tool" and unanswered:
            faults.append(f"calls {unanswered} were not answered before it")
            unanswered = []
        if role in ("system", "developer"):
            if position:
                faults.append(f"a {role} message must come first")
        elif role not in ("user", "assistant", "tool", "function"):
            faults.append(f"unknown role {role!r}")
        else:
            if previous is None and role != "user":
                faults.append("the first message after the system's must be the user's")
            if role == previous and role in ("user", "assistant"):
                faults.append(f"two {role} messages in a row")
            previous = role
        if role == "assistant":
            unanswered = [call.get("id") for call in message.get("tool_calls") or []]
            if not (unanswered or message.get("content") or message.get("function_call")):
                faults.append("an assistant message needs content or tool calls")
        elif role == "tool":
            if message.get("tool_call_id") in unanswered:
                unanswered.remove(message.get("tool_call_id"))
            else:
                faults.append("a tool result must directly follow its call")
        found += [f"messages[{position}]: {fault}" for fault in faults]
    if unanswered:
        found.append(f"calls {unanswered} were not answered")
    if not any(message.get("role") == "user" for message in messages):
        found.append("there is no user message")
    return found


def call(name, arguments=None, id="call_1"):
    """A tool call, for `Reply(tool_calls=[...])` or a message."""
    function = {"name": name, "arguments": json.dumps(arguments or {}, ensure_ascii=False)}
    return {"id": id, "type": "function", "function": function}


@dataclass
class Reply:
    """One scripted answer, streamed or not as the request asks."""

    text: str | None = None  # by default DEFAULT_TEXT, or nothing beside tool calls
    tool_calls: list = field(default_factory=list)
    fields: dict = field(default_factory=dict)  # more of the message, such as reasoning_content
    usage: dict | None = None  # by default a quarter of the characters
    finish_reason: str | None = None
    status: int = 200
    error: str | dict | None = None  # with status 200 and a stream: sent after the text
    headers: dict = field(default_factory=dict)
    body: object = None  # the whole response, verbatim: JSON, or a string sent as HTML
    chunks: list | None = None  # the whole stream, verbatim: objects, or strings as raw lines
    wait: float = 0  # seconds before the headers
    delay: float = 0  # seconds between chunks
    hang_up: int | None = None  # drop the connection after this many chunks; 0: before the headers
    stall: int | None = None  # go silent after this many chunks, until the client leaves

    def message(self):
        text = DEFAULT_TEXT if self.text is None and not self.tool_calls else self.text
        calls = {"tool_calls": self.tool_calls} if self.tool_calls else {}
        return {"role": "assistant", "content": text, **self.fields, **calls}

    def deltas(self):
        """The role, then a word or Chinese character at a time, then each call in three pieces."""
        yield {"role": "assistant", **self.fields}
        for piece in re.findall(r"[!-~]+\s*|.", self.message()["content"] or "", re.DOTALL):
            yield {"content": piece}
        for index, whole in enumerate(self.tool_calls):
            arguments = whole["function"]["arguments"]
            opening = {**whole, "index": index, "function": {**whole["function"], "arguments": ""}}
            yield {"tool_calls": [opening]}
            for piece in arguments[: len(arguments) // 2], arguments[len(arguments) // 2 :]:
                yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


@dataclass
class Request:
    path: str
    headers: dict  # names in lower case
    body: dict
    problems: list = field(default_factory=list)
    disconnected: bool = False

    @property
    def messages(self):
        return self.body["messages"]


class Upstream:
    """The server. `requests` holds each POST, and `lookups` the path of each GET.

    `default` answers when the script is empty: a reply, or a function from Request to one.
    `pages` maps a GET path to its JSON. With `key`, any other API key is refused.
    """

    def __init__(self, *, port=0, strict=True, key=None, window=None, default=DEFAULT_TEXT):
        self.strict, self.key, self.default = strict, key, default
        self.requests, self.lookups = [], []
        self.disconnected = threading.Event()  # set when a client leaves before its reply ends
        listed = {"id": "mock", "object": "model"} | ({"max_model_len": window} if window else {})
        self.pages = {"/v1/models": {"object": "list", "data": [listed]}}
        self._script = deque()
        self._connections = set()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.upstream = self
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def script(self, *replies):
        """Queue replies, each a string or a Reply, for the next requests."""
        self._script.extend(replies)

    def reply_to(self, request):
        if self.strict and request.problems:
            return Reply(status=400, error="; ".join(request.problems))
        try:
            reply = self._script.popleft()
        except IndexError:
            reply = self.default(request) if callable(self.default) else self.default
        return Reply(reply) if isinstance(reply, str) else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        # A client that is killed leaves half a request.
        if not isinstance(sys.exception(), ConnectionError | json.JSONDecodeError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.upstream = self.server.upstream
        self.upstream._connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.upstream._connections.discard(self.connection)

    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.path == "/requests":
            return self.send([asdict(request) for request in self.upstream.requests])
        self.upstream.lookups.append(self.path)
        if self.path not in self.upstream.pages:
            return self.send(_error("Not found"), 404)
        return self.refuse_key() or self.send(self.upstream.pages[self.path])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/script":
            self.upstream.script(*(Reply(**r) if isinstance(r, dict) else r for r in body))
            return self.send({"queued": len(body)})
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        if self.path == "/v1/chat/completions":
            request.problems = problems(body.get("messages") or [])
        elif self.path == "/v1/embeddings":
            request.problems = ["input cannot be an empty string"] if "" in body["input"] else []
        else:
            return self.send(_error("Not found"), 404)
        self.upstream.requests.append(request)
        try:
            return self.refuse_key() or self.answer(request, self.upstream.reply_to(request))
        except ConnectionError:
            request.disconnected = self.close_connection = True
            self.upstream.disconnected.set()

    def refuse_key(self):
        given = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if refused := self.upstream.key not in (None, given):
            self.send(_error(f"Incorrect API key provided: {given}"), 401)
        return refused

    def answer(self, request, reply):
        streamed = request.body.get("stream")
        self.pause(reply.wait)
        if reply.hang_up == 0 or (reply.hang_up and not streamed):
            self.close_connection = True
        elif reply.body is not None:
            self.send(reply.body, reply.status, reply.headers)
        elif reply.status != 200 or (reply.error and not streamed):
            self.send(_error(reply.error or "Scripted failure"), reply.status, reply.headers)
        elif request.path == "/v1/embeddings":
            self.send(_embeddings(request.body["input"]))
        elif streamed:
            self.stream(reply, _chunks(request, reply) if reply.chunks is None else reply.chunks)
        else:
            whole = _envelope(request, message=reply.message(), finish_reason=_finish(reply))
            whole |= {"object": "chat.completion", "usage": _usage(request, reply)}
            self.send(whole, 200, reply.headers)

    def stream(self, reply, chunks):
        headers = {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}
        self.start(200, headers | reply.headers)
        for sent, chunk in enumerate(chunks):
            if sent == reply.hang_up:
                self.close_connection = True
                return
            self.pause(None if sent == reply.stall else reply.delay if sent else 0)
            line = chunk if isinstance(chunk, str) else f"data: {json.dumps(chunk)}"
            event = f"{line}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))
        self.wfile.write(b"0\r\n\r\n")

    def pause(self, seconds):
        """Sleep, but notice at once a client that leaves."""
        if seconds == 0:
            return
        poll = select.poll()
        poll.register(self.connection, select.POLLIN)
        if poll.poll(seconds and seconds * 1000) and not self.connection.recv(1, socket.MSG_PEEK):
            raise ConnectionResetError

    def send(self, body, status=200, headers=None):
        is_page = isinstance(body, str)
        data = (body if is_page else json.dumps(body)).encode()
        kind = "text/html" if is_page else "application/json"
        self.start(status, {"Content-Type": kind, "Content-Length": len(data), **(headers or {})})
        self.wfile.write(data)

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()


def _error(error):
    return {"error": error if isinstance(error, dict) else {"message": error, "type": "error"}}


def _finish(reply):
    return reply.finish_reason or ("tool_calls" if reply.tool_calls else "stop")


def _usage(request, reply):
    prompt, answer = (
        len(json.dumps(part, ensure_ascii=False)) // 4
        for part in (request.messages, reply.message())
    )
    counts = {"prompt_tokens": prompt, "completion_tokens": answer, "total_tokens": prompt + answer}
    return reply.usage or counts


def _envelope(request, **choice):
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": request.body.get("model"),
        "choices": [{"index": index, **choice} for index in range(request.body.get("n") or 1)],
    }


def _chunks(request, reply):
    for delta in reply.deltas():
        yield _envelope(request, delta=delta, finish_reason=None)
    if reply.error:
        yield _error(reply.error)
        return
    yield _envelope(request, delta={}, finish_reason=_finish(reply))
    if (request.body.get("stream_options") or {}).get("include_usage"):
        yield _envelope(request) | {"choices": [], "usage": _usage(request, reply)}
    yield "data: [DONE]"


def vector(text):
    """The embedding that the server gives `text`: repeatable, and meaningless."""
    return [zlib.crc32(f"{axis}{text}".encode()) % 2001 / 1000 - 1 for axis in range(8)]


def _embeddings(texts):
    texts = [texts] if isinstance(texts, str) else texts
    rows = [{"index": index, "embedding": vector(text)} for index, text in enumerate(texts)]
    return {"object": "list", "data": rows[::-1]}  # nothing promises their order


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A scripted OpenAI-compatible server.")
    parser.add_argument("--port", type=int, default=0)
    with Upstream(port=parser.parse_args().port) as running, suppress(KeyboardInterrupt):
        print(running.url, flush=True)
        threading.Event().wait()
