"""The routes under /v1."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import httpx2
from anyio import to_thread
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from moorline import Exchange, network
from moorline.errors import NotFoundError
from moorline.llm import find_window
from moorline.llm.client import CONNECT_TIMEOUT
from moorline.phrases.problems import Problem
from moorline.server.access import Caller, ProxyCaller, api_caller
from moorline.server.proxy.headers import for_upstream, report, request_from
from moorline.server.proxy.relay import Call, Relay, client_leaves
from moorline.server.state import Shared, State
from moorline.session import Session
from moorline.upstream import Endpoint
from moorline.wire import Body, Completion, replayed

# The client's own patience decides: when it leaves, the call is cancelled.
_TIMEOUT = httpx2.Timeout(3600, connect=CONNECT_TIMEOUT)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    # Servers close idle connections after five seconds or so, and a request must not race that.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=2)
    async with network.async_client(transport={"limits": limits}) as app.state.upstream_http:
        yield


router = APIRouter(prefix="/v1", lifespan=_lifespan, include_in_schema=False)


@router.post("/chat/completions")
async def chat_completions(request: Request, caller: ProxyCaller, state: Shared) -> Response:
    content, gone = await request.body(), Future[None]()
    # A request may queue for its session, and its client may leave meanwhile.
    watch = asyncio.create_task(_note_leaving(request, gone))
    try:
        return await to_thread.run_sync(_answer, state, caller, request, content, gone)
    finally:
        watch.cancel()


async def _note_leaving(request: Request, gone: Future[None]) -> None:
    await client_leaves(request.receive)
    gone.set_result(None)


@router.get("/models")
@router.get("/models/{name:path}")
def models(request: Request, caller: ProxyCaller, state: Shared) -> Response:
    name = request.path_params.get("name", "")
    if ".." in name.split("/"):
        raise NotFoundError("there is no such model")
    path = "/".join(filter(None, ("/models", quote(name, safe="/:@"))))
    endpoint = caller.endpoint(state.engine.upstream.current())
    call = Call(_onward(state, request, caller, endpoint, path))
    return Relay(request.app.state.upstream_http, call)


@router.get("/traces/{session_id}/{question_id}")
def trace(session_id: str, question_id: str, request: Request, state: Shared) -> dict[str, Any]:
    """The prompt behind a question's newest reply, whose own id is unknown when a stream begins."""
    session = state.engine.open(session_id, owner=api_caller(request, state).owner)
    answered = [reply for reply in session.children(question_id) if reply.cut]
    if not (answered and isinstance(session, Session)):
        raise NotFoundError(Problem.NO_STORED_REPLY())
    context = session.prompt(answered[-1].id)
    return {
        "reply": answered[-1].id,
        "messages": context.messages,
        "trace": context.trace.to_dict(),
    }


def _answer(
    state: State, caller: Caller, request: Request, content: bytes, gone: Future[None]
) -> Response:
    asked = request_from(body := _parsed(content), request.headers, caller)
    endpoint = caller.endpoint(state.engine.upstream.current())
    window = find_window(endpoint.url, endpoint.key, body.model, state.engine.settings.window)
    began = time.perf_counter()
    exchange = state.engine.begin(replace(asked, window=window, gone=gone))
    outgoing = exchange.outgoing
    state.metrics.turn(time.perf_counter() - began, outgoing.tokens_before, outgoing.tokens_after)
    if exchange.repeats:
        exchange.close()
        return _repeated(exchange, body.streamed)
    try:
        if gone.done():
            raise ClientDisconnect
        if (sent := outgoing.body) is not body:
            content = json.dumps(sent.payload, ensure_ascii=False).encode(errors="backslashreplace")
        onward = _onward(state, request, caller, endpoint, "/chat/completions", content)
        call = Call(onward, exchange, report(exchange), sent.streams_usage != body.streams_usage)
    except BaseException:
        exchange.close()
        raise
    return Relay(request.app.state.upstream_http, call)


def _repeated(exchange: Exchange, streamed: bool) -> Response:
    replies = [
        Completion(node.message, *map(node.metadata.get, ("usage", "model", "finish_reason")))
        for node in exchange.repeats
    ]
    content = replayed(replies, exchange.repeats[0].id, exchange.repeats[0].created, streamed)
    media_type = "text/event-stream" if streamed else "application/json"
    return Response(content, 200, report(exchange), media_type)


def _parsed(content: bytes) -> Body:
    try:
        body = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"The request's body is not JSON: {error}") from None
    if not isinstance(body, dict):
        raise HTTPException(400, "The request's body must be a JSON object.")
    return Body(body)


def _onward(
    state: State,
    request: Request,
    caller: Caller,
    endpoint: Endpoint,
    path: str,
    content: bytes | None = None,
) -> httpx2.Request:
    # Built apart from the client, whose cookie jar would otherwise be shared between callers.
    return httpx2.Request(
        request.method,
        endpoint.url + path,
        headers=for_upstream(
            request.headers, caller, endpoint.key, state.loops.via(request.headers)
        ),
        content=content,
        extensions={"timeout": _TIMEOUT.as_dict()},
    )
