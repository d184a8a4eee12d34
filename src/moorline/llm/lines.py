"""Calls that can be stopped at any point: while connecting, waiting, reading or about to retry.

The SDK can interrupt none of these, and a shared pool does not say which connection a request is
waiting on. So each call borrows a whole client, and waits for it from another thread.
"""

import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import Any, TypeVar
from weakref import WeakSet

import httpx2
import openai

from moorline import network

_IDLE_KEPT = 32
_Result = TypeVar("_Result")


class Line:
    """A client that serves one call at a time. Once cut, it sends nothing more."""

    def __init__(self, transport: dict[str, Any], sdk: dict[str, Any]) -> None:
        hooks = {"request": [self._watch]}
        http = network.client(transport=transport, event_hooks=hooks, follow_redirects=True)
        self._sdk = openai.OpenAI(http_client=http, **sdk)
        self._sockets: WeakSet[socket.socket] = WeakSet()
        self._changed = threading.Condition()
        self._sending = False
        self._closed = False
        self.is_cut = False

    def send(self, request: Callable[[openai.OpenAI], _Result]) -> _Result:
        """Raises `CancelledError` as soon as the line is cut."""
        outcome: Future[_Result] = Future()

        def run() -> None:
            try:
                outcome.set_result(request(self._sdk))
            except BaseException as error:
                outcome.set_exception(error)
            with self._changed:
                self._sending = False
                self._changed.notify()
                if self._closed:
                    self._sdk.close()

        with self._changed:
            self._refuse_if_cut()
            threading.Thread(
                target=copy_context().run, args=(run,), name="moorline-call", daemon=True
            ).start()
            self._sending = True
            self._changed.wait_for(lambda: self.is_cut or not self._sending)
            self._refuse_if_cut()
        return outcome.result()

    def cut(self) -> None:
        with self._changed:
            self.is_cut = True
            self._changed.notify()
            # Closing a socket does not wake a thread that is reading it; shutting it down does.
            for connection in self._sockets:
                with suppress(OSError):
                    # SSLSocket's own method drops the encryption under a thread that is writing.
                    socket.socket.shutdown(connection, socket.SHUT_RDWR)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.cut()
            if not self._sending:  # Otherwise the sending thread does, when it wakes.
                self._sdk.close()

    def _watch(self, request: httpx2.Request) -> None:
        self._refuse_if_cut()
        request.extensions["trace"] = self._trace

    def _trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            with self._changed:
                self._sockets.add(info["return_value"].get_extra_info("socket"))
        elif event.endswith(".send_request_headers.started"):
            self._refuse_if_cut()

    def _refuse_if_cut(self) -> None:
        if self.is_cut:
            raise CancelledError


class Lines:
    """One endpoint's lines. An idle one keeps its connection for the next call."""

    def __init__(self, **sdk: Any) -> None:
        self._sdk = sdk
        self._transport = {"verify": httpx2.create_ssl_context()}
        self._idle: list[Line] = []
        self._closed = False
        # Re-entrant, since the collector may close a dropped stream on a thread that holds it.
        self._lock = threading.RLock()

    @contextmanager
    def borrow(self, stop: Future[None]) -> Iterator[Line]:
        """A line that is cut if `stop` is done before the block ends."""
        with self._lock:
            idle = self._idle.pop() if self._idle else None
        line, borrowed = idle or Line(self._transport, self._sdk), True

        def cut(_: object) -> None:
            with self._lock:
                if borrowed:
                    line.cut()

        stop.add_done_callback(cut)
        try:
            yield line
        except BaseException:
            line.cut()
            raise
        finally:
            with self._lock:
                borrowed = False
                if kept := not (line.is_cut or self._closed) and len(self._idle) < _IDLE_KEPT:
                    self._idle.append(line)
            if not kept:
                line.close()

    def close(self) -> None:
        with self._lock:
            self._closed, idle, self._idle = True, self._idle, []
        for line in idle:
            line.close()
