"""The routes under /v1."""

import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import quote

import httpx2
from anyio import to_thread
from fastapi import APIRouter, FastAPI, HTTPException, Request, Response

from moorline.errors import NotFoundError
from moorline.histories import Exchange, prepare
from moorline.llm import find_window
from moorline.llm.client import CONNECT_TIMEOUT
from moorline.server.access import Caller, ProxyCaller, api_caller
from moorline.server.proxy.headers import chat_from, for_upstream, report
from moorline.server.proxy.relay import Call, Relay
from moorline.server.state import Shared, State
from moorline.server.upstream import Endpoint
from moorline.session import Session
from moorline.turns.prompting import Target

# The client's own patience decides: when it leaves, the call is cancelled.
_TIMEOUT = httpx2.Timeout(3600, connect=CONNECT_TIMEOUT)
_MASKED_FIELDS = ("user", "safety_identifier", "prediction")


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    # Servers close idle connections after five seconds or so, and a request must not race that.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=2)
    async with httpx2.AsyncClient(limits=limits) as app.state.upstream_http:
        yield


router = APIRouter(prefix="/v1", lifespan=_lifespan, include_in_schema=False)


@router.post("/chat/completions")
async def chat_completions(request: Request, caller: ProxyCaller, state: Shared) -> Response:
    call = await to_thread.run_sync(_chat_call, state, caller, request, await request.body())
    return Relay(request.app.state.upstream_http, call)


@router.get("/models")
@router.get("/models/{name:path}")
def models(request: Request, caller: ProxyCaller, state: Shared) -> Response:
    name = request.path_params.get("name", "")
    if ".." in name.split("/"):
        raise NotFoundError("there is no such model")
    path = "/".join(filter(None, ("/models", quote(name, safe="/:@"))))
    endpoint = caller.endpoint(state.upstream.current())
    return Relay(request.app.state.upstream_http, Call(_onward(request, caller, endpoint, path)))


@router.get("/traces/{session_id}/{question_id}")
def trace(session_id: str, question_id: str, request: Request, state: Shared) -> dict[str, Any]:
    """The prompt behind a question's newest reply, whose own id is unknown when a stream begins."""
    session = state.engine.open(session_id, owner=api_caller(request, state).owner)
    with session.replica.read() as replica:
        replies = replica.graph.children(replica.graph[question_id].id)
    answered = [reply for reply in replies if reply.cut]
    if not (answered and isinstance(session, Session)):
        raise NotFoundError("no reply to this message has been stored")
    context = session.prompt(answered[-1].id)
    return {
        "reply": answered[-1].id,
        "messages": context.messages,
        "trace": context.trace.to_dict(),
    }


def _chat_call(state: State, caller: Caller, request: Request, content: bytes) -> Call:
    body, runtime = _parsed(content), state.engine.runtime
    chat = chat_from(body, request.headers, caller)
    endpoint, model = caller.endpoint(state.upstream.current()), str(body.get("model") or "")
    window = find_window(endpoint.url, endpoint.key, model, runtime.settings.window)
    limit = body.get("max_completion_tokens") or body.get("max_tokens")
    reserve = limit if isinstance(limit, int) and limit > 0 else None

    began = time.perf_counter()
    exchange = prepare(runtime, chat, Target(model, window.tokens if window else None, reserve))
    state.metrics.turn(time.perf_counter() - began, exchange.tokens_before, exchange.tokens_after)
    try:
        changes = _changes(body, exchange)
        # Only the usage shows that such a server has dropped part of a prompt.
        truncates, options = bool(window and window.truncates), body.get("stream_options") or {}
        if (
            truncates
            and body.get("stream")
            and isinstance(options, dict)
            and not options.get("include_usage")
        ):
            changes["stream_options"] = options | {"include_usage": True}
        exchange.capture(body | changes)
        if changes:
            content = json.dumps(body | changes, ensure_ascii=False).encode(
                errors="backslashreplace"
            )
        return Call(
            _onward(request, caller, endpoint, "/chat/completions", content),
            exchange,
            report(exchange),
            hide_usage="stream_options" in changes,
            calibrate=not (window and truncates and 2 * exchange.tokens_after > window.tokens),
        )
    except BaseException:
        exchange.finish(())
        raise


def _parsed(content: bytes) -> dict[str, Any]:
    try:
        body = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"The request's body is not JSON: {error}") from None
    if not isinstance(body, dict):
        raise HTTPException(400, "The request's body must be a JSON object.")
    return body


def _changes(body: dict[str, Any], exchange: Exchange) -> dict[str, Any]:
    """With none, the very bytes that the client sent go upstream."""
    changes = {} if exchange.messages is body["messages"] else {"messages": exchange.messages}
    if exchange.runtime.settings.mask_upstream:
        for name in body.keys() & _MASKED_FIELDS:
            changes[name] = exchange.runtime.store.vault.mask(body[name], exchange.placeholders)
    return changes


def _onward(
    request: Request, caller: Caller, endpoint: Endpoint, path: str, content: bytes | None = None
) -> httpx2.Request:
    # Built apart from the client, whose cookie jar would otherwise be shared between callers.
    return httpx2.Request(
        request.method,
        endpoint.url + path,
        headers=for_upstream(request.headers, caller, endpoint.key),
        content=content,
        extensions={"timeout": _TIMEOUT.as_dict()},
    )
