import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from moorline import InvalidInputError
from moorline.examples import welcome
from tests.server.calls import Canvas, events, ok

SERVE = """
import sys
from moorline import Engine
from moorline.server import serve
with Engine(sys.argv[1], port=0, embedder="none", upstream=sys.argv[2]) as engine:
    serve(engine)
"""


def test_serve_prints_a_link_logs_nothing_and_stops_on_a_signal(tmp_path, upstream):
    command = [sys.executable, "-c", SERVE, tmp_path / "test.db", upstream.url]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            link = re.search(r"(http://127.0.0.1:\d+)/\?token=\S+", process.stdout.readline())
            with httpx2.Client(base_url=link[1], trust_env=False, timeout=30) as http:
                http.get(link[0])
                names = {session["name"] for session in ok(http.get("/api/sessions"))["items"]}
                assert names == {"example-en", "example-zh"}
                Canvas(http).answer("Hello")
                with events(http, "/api/events") as feed:
                    next(feed)
                    process.send_signal(signal.SIGTERM)
                    assert process.wait(10) == 0
            assert [line.split()[0] for line in process.stdout] == ["Proxy", "API"]
        finally:
            process.kill()


def test_examples_are_only_for_a_store_that_is_first_served_empty(server):
    chat = Canvas(server.http)
    welcome(server.engine)
    chat.delete()
    welcome(server.engine)
    assert server.engine.sessions() == []


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_an_upstream_that_is_this_server_is_refused(start, host):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with pytest.raises(InvalidInputError, match="Moorline itself"):
        start(port=port, upstream=f"http://{host}:{port}/v1")


def test_a_port_in_use_is_named(start, upstream):
    with pytest.raises(InvalidInputError, match=f"port {upstream.port}"):
        start(port=upstream.port)


def test_fifty_clients_at_once_lose_nothing(server, upstream):
    upstream.default = lambda request: f"Re: {request.messages[-1]['content']}"

    def converse(number):
        chat = Canvas(server.http)
        return chat.answer(f"Client {number}")["content"], len(chat.get("/nodes")["items"])

    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(converse, range(50))) == [(f"Re: Client {n}", 2) for n in range(50)]
