"""Sends one request upstream and its answer back, for as long as the client is listening."""

import json
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from functools import partial

import anyio
import httpx2
from anyio import to_thread
from fastapi import Response
from starlette.types import Receive, Scope, Send

from moorline import Exchange
from moorline.errors import ModelError, MoorlineError
from moorline.phrases.problems import Problem
from moorline.server.failures import explain, failure
from moorline.server.proxy.headers import for_client
from moorline.text.placeholders import restored
from moorline.wire import Completion, EventFilter, Json, completions, event, lines_of


@dataclass
class Call:
    request: httpx2.Request
    exchange: Exchange | None = None
    report: dict[str, str] = field(default_factory=dict)
    hide_usage: bool = False


async def client_leaves(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class Relay(Response):
    """It never retries: clients do, and two layers of retries multiply."""

    def __init__(self, http: httpx2.AsyncClient, call: Call) -> None:
        super().__init__()
        self._http, self._call, self._exchange = http, call, call.exchange
        self._placeholders = call.exchange.outgoing.placeholders if call.exchange else {}
        self._events = EventFilter(self._placeholders, call.hide_usage)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def until_the_client_leaves() -> None:
            await client_leaves(receive)
            tasks.cancel_scope.cancel()

        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(until_the_client_leaves)
                if whole := await self._relay(send):
                    await whole(scope, receive, send)
                tasks.cancel_scope.cancel()
        finally:
            await self._finish(self._events.completions, hung_up=True)

    async def _relay(self, send: Send) -> Response | None:
        """Stream the answer, or return it if it comes whole."""
        try:
            upstream = await self._http.send(self._call.request, stream=True)
            try:
                headers = for_client(upstream.headers.raw) | self._call.report
                if upstream.is_success and "event-stream" in headers.get("content-type", ""):
                    await self._stream(upstream, headers, send)
                    return None
                body = await upstream.aread()
            finally:
                with anyio.CancelScope(shield=True):
                    await upstream.aclose()
        except httpx2.RequestError as error:
            await self._finish(())
            status = 504 if isinstance(error, httpx2.TimeoutException) else 502
            body = json.dumps(self._failed(error)).encode()
            return Response(body, status, self._call.report, "application/json")
        answer: Sequence[Completion] = ()
        with suppress(ValueError, AttributeError):
            if upstream.is_success and self._exchange:
                answer = completions(parsed := json.loads(body))
                if self._placeholders:
                    body = json.dumps(restored(parsed, self._placeholders)).encode()
        if unstored := await self._finish(answer):
            return failure(unstored)
        return Response(body, upstream.status_code, headers)

    async def _stream(self, upstream: httpx2.Response, headers: dict[str, str], send: Send) -> None:
        async def write(data: bytes, more: bool = True) -> None:
            await send({"type": "http.response.body", "body": data, "more_body": more})

        headers |= {"X-Accel-Buffering": "no"}
        raw = [(name.lower().encode(), value.encode("latin-1")) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": upstream.status_code, "headers": raw})
        events, ending = self._events, b""
        try:
            async with aclosing(lines_of(upstream.aiter_bytes())) as reads:
                async for lines in reads:
                    fed = list(map(events.feed, lines))
                    # The reply is stored before the client can send again.
                    if events.ended and (unstored := await self._finish(events.completions)):
                        text = b"".join(fed).rpartition(b"data:")[0]  # Without its `[DONE]`.
                        await write(text + _error_event(unstored), more=False)
                        return
                    await write(b"".join(fed))
        except httpx2.RequestError as error:
            # A clean close would pass for the end of the reply.
            ending = b"" if events.ended else b"\n" + event(self._failed(error))
        if unstored := await self._finish(events.completions):
            ending = _error_event(unstored)
        await write(events.flush() + ending, more=False)

    async def _finish(
        self, answer: Sequence[Completion], hung_up: bool = False
    ) -> MoorlineError | None:
        """Store the answer, once. Returns the error if the client must hear that this failed."""
        if exchange := self._exchange:
            self._exchange = None
            try:
                with anyio.CancelScope(shield=True):
                    await to_thread.run_sync(partial(exchange.finish, *answer, hung_up=hung_up))
            except MoorlineError as error:
                return error
        return None

    def _failed(self, error: httpx2.RequestError) -> Json:
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
            problem = Problem.UPSTREAM_UNREACHABLE
        elif isinstance(error, httpx2.TimeoutException):
            problem = Problem.UPSTREAM_TIMED_OUT
        else:
            problem = Problem.UPSTREAM_BROKE_OFF
        return _error_body(ModelError(problem(host=self._call.request.url.netloc.decode())))


def _error_body(error: MoorlineError) -> Json:
    return {"error": explain(error)[1].model_dump()}


def _error_event(error: MoorlineError) -> bytes:
    return b"\n" + event(_error_body(error))
