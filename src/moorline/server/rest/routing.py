"""What every REST route has in common: the token, the session in its path, paging and JSON."""

import inspect
import json
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import asdict
from datetime import datetime
from functools import wraps
from typing import Annotated, Any, Generic, TypeVar

import orjson
from anyio import to_thread
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict

from moorline.base_session import BaseSession
from moorline.errors import InvalidInputError
from moorline.phrases.problems import Problem
from moorline.server.access import Caller, api_caller
from moorline.server.state import Shared, state_of
from moorline.session import Session

Item = TypeVar("Item")
Limit = Annotated[int, Query(ge=1, le=25_000)]
Offset = Annotated[int, Query(ge=0, le=10**9, description="The `next` of the page before.")]


class Body(BaseModel):
    """A misspelt field is an error, not an edit that silently does nothing."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Page(TypedDict, Generic[Item]):
    items: list[Item]
    next: str | None


def page_of(items: Sequence[Item], cursor: int, limit: int) -> Page[Item]:
    end = cursor + limit
    return {"items": list(items[cursor:end]), "next": str(end) if end < len(items) else None}


def encoded(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:
        # Stored text is verbatim, and orjson writes neither half an emoji nor a huge number.
        text = json.dumps(value, default=_as_data)
        return json.dumps(json.loads(text, parse_constant=lambda _: None)).encode()


def _as_data(value: Any) -> object:
    return value.isoformat() if isinstance(value, datetime) else asdict(value)


class Route(APIRoute):
    """Needs a token. What it returns is typed, so it is written as it is, with no validation."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        if not (inspect.iscoroutinefunction(endpoint) or inspect.isasyncgenfunction(endpoint)):
            endpoint = _writing_json(endpoint, options.get("status_code") or 200)
        super().__init__(path, endpoint, **options)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def signed_in(request: Request) -> Response:
            state = await state_of(request)
            request.state.caller = await to_thread.run_sync(api_caller, request, state)
            return await handle(request)

        return signed_in


def _writing_json(endpoint: Callable[..., Any], status: int) -> Callable[..., Any]:
    @wraps(endpoint)
    def write(**arguments: Any) -> Any:
        if (result := endpoint(**arguments)) is None or isinstance(result, Response):
            return result
        return Response(encoded(result), status, media_type="application/json")

    return write


def new_router(tag: str) -> APIRouter:
    return APIRouter(tags=[tag], route_class=Route)


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Signed = Annotated[Caller, Depends(_caller)]


async def _administrator(caller: Signed) -> None:
    if not caller.admin:
        raise HTTPException(403, Problem.ADMIN_ONLY())


ADMIN_ONLY = [Depends(_administrator)]


def _session(session: str, caller: Signed, state: Shared) -> BaseSession:
    return state.engine.open(session, owner=caller.owner)


AnySession = Annotated[BaseSession, Depends(_session)]
"""A session or a knowledge base."""


async def _chat(session: AnySession) -> Session:
    if not isinstance(session, Session):
        raise InvalidInputError(Problem.NOT_A_CONVERSATION())
    return session


Chat = Annotated[Session, Depends(_chat)]
