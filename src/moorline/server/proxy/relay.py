"""Sends one request upstream and its answer back, for as long as the client is listening."""

import json
from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field

import anyio
import httpx2
from anyio import to_thread
from fastapi import Response
from starlette.types import Receive, Scope, Send

from moorline.histories import Exchange
from moorline.llm import Completion, completions
from moorline.llm.chunks import Json
from moorline.server.proxy.events import EventFilter, event, lines_of
from moorline.server.proxy.headers import for_client
from moorline.store.vault import restored


@dataclass
class Call:
    request: httpx2.Request
    exchange: Exchange | None = None
    report: dict[str, str] = field(default_factory=dict)
    hide_usage: bool = False


class Relay(Response):
    """It never retries: clients do, and two layers of retries multiply."""

    def __init__(self, http: httpx2.AsyncClient, call: Call) -> None:
        super().__init__()
        self._http, self._call, self._exchange = http, call, call.exchange
        self._placeholders = call.exchange.placeholders if call.exchange else {}
        self._events = EventFilter(self._placeholders, call.hide_usage)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def until_the_client_leaves() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            tasks.cancel_scope.cancel()

        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(until_the_client_leaves)
                if whole := await self._relay(send):
                    await whole(scope, receive, send)
                tasks.cancel_scope.cancel()
        finally:
            await self._finish(self._events.completions)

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
            body = json.dumps(self._error(error)).encode()
            return Response(body, status, self._call.report, "application/json")
        answer: Sequence[Completion] = ()
        with suppress(ValueError, AttributeError):
            if upstream.is_success and self._exchange:
                answer = completions(parsed := json.loads(body))
                if self._placeholders:
                    body = json.dumps(restored(parsed, self._placeholders)).encode()
        await self._finish(answer)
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
                    data = b"".join(map(events.feed, lines))
                    if events.ended:  # The reply is stored before the client can send again.
                        await self._finish(events.completions)
                    await write(data)
        except httpx2.RequestError as error:
            # A clean close would pass for the end of the reply.
            ending = b"" if events.ended else b"\n" + event(self._error(error))
        await self._finish(events.completions)
        await write(events.flush() + ending, more=False)

    async def _finish(self, answer: Sequence[Completion]) -> None:
        if exchange := self._exchange:
            self._exchange = None
            with anyio.CancelScope(shield=True):
                await to_thread.run_sync(exchange.finish, answer)

    def _error(self, error: httpx2.RequestError) -> Json:
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
            cause = "cannot be reached. Check that it is running, and the --upstream address"
        elif isinstance(error, httpx2.TimeoutException):
            cause = "was silent for too long"
        else:
            cause = "broke off its answer"
        message = f"Moorline's upstream, {self._call.request.url.netloc.decode()}, {cause}."
        return {"error": {"type": "model", "message": message}}
