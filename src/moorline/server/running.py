"""Runs the app on a socket."""

import socket
from collections.abc import Callable
from types import FrameType
from urllib.parse import quote

import uvicorn
from anyio import to_thread

from moorline.engine import Engine
from moorline.errors import InvalidInputError
from moorline.examples import welcome
from moorline.server.app import create_app
from moorline.server.state import State

_GRACE_SECONDS = 2
# Longer than clients keep an idle connection, so that it never closes under a new request.
_KEEP_ALIVE_SECONDS = 75


class Server(uvicorn.Server):
    """Bound once it is made. `run` serves until a signal comes or `should_exit` is set."""

    def __init__(self, engine: Engine) -> None:
        app = create_app(engine)
        self.state: State = app.state.moorline
        self._socket = _bind(engine.settings.host, engine.settings.port)
        host, port = self.state.loops.listening = self._socket.getsockname()[:2]
        try:
            self.state.loops.refuse_address(engine.upstream.current().url)
        except BaseException:
            self._socket.close()
            raise
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        config = uvicorn.Config(
            app,
            # The access log would hold tokens and searches, which travel in query strings.
            access_log=False,
            log_config=None,
            log_level="warning",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        with self._socket:
            super().run([self._socket])

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn's own raises the signal again afterwards, so the engine would not be closed."""
        self.force_exit, self.should_exit = self.should_exit, True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # First, since requests that are queueing for a session would wait for its answer.
        await to_thread.run_sync(self.state.engine.answers.stop_all)
        self.state.closing.set()
        await super().shutdown(sockets)


def serve(engine: Engine, on_link: Callable[[str], object] | None = None) -> None:
    """Serve on the settings' host and port until interrupted. `on_link` gets the canvas's link."""
    server = Server(engine)
    welcome(engine)
    link = f"{server.url}/?token={quote(server.state.token, safe='')}"
    print(f"Canvas  {link}")
    print(f"Proxy   {server.url}/v1")
    print(f"API     {server.url}/docs", flush=True)
    if on_link:
        on_link(link)
    server.run()


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InvalidInputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from None
    # Connections inherit this. asyncio sets it only on sockets that it made itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
