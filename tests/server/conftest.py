import threading
from contextlib import ExitStack
from dataclasses import dataclass

import httpx2
import pytest

from moorline import Engine
from moorline.server.running import Server

TOKEN = "local-test-token"
SERVER_KEY = "the-servers-own-key"


@dataclass
class Running:
    """A real server on a loopback port. `http` is a client that holds the local token."""

    engine: Engine
    server: Server
    thread: threading.Thread
    http: httpx2.Client

    @property
    def url(self):
        return self.server.url

    @property
    def token(self):
        return self.server.state.token

    def stop(self):
        self.http.close()
        self.server.should_exit = True
        self.thread.join()
        self.engine.close()


@pytest.fixture
def start(tmp_path, upstream):
    """Starts a server with the given engine settings. All of one test's share a store."""
    defaults = {"db": tmp_path / "test.db", "port": 0, "token": TOKEN, "embedder": "none"}
    defaults |= {"upstream": upstream.url, "api_key": SERVER_KEY, "model": "mock"}

    with ExitStack() as cleanup:

        def start(**settings):
            engine = cleanup.enter_context(Engine(**defaults | {"background": False} | settings))
            server = Server(engine)
            thread = threading.Thread(target=server.run, daemon=True)
            thread.start()
            headers = {"Authorization": f"Bearer {server.state.token}"}
            http = httpx2.Client(base_url=server.url, headers=headers, timeout=30, trust_env=False)
            running = Running(engine, server, thread, http)
            cleanup.callback(running.stop)
            http.get("/metrics").raise_for_status()
            return running

        yield start


@pytest.fixture
def server(start):
    return start()
