"""What has changed: in one session since a version, and as a feed over all of an owner's."""

import asyncio
from collections.abc import AsyncIterable
from functools import partial
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import HTTPException, Query, Request
from fastapi.sse import EventSourceResponse
from typing_extensions import TypedDict

from moorline.engine import Versions
from moorline.errors import StoreError
from moorline.server.access import api_caller
from moorline.server.rest.asking import Generation
from moorline.server.rest.routing import AnySession, Signed, new_router
from moorline.server.rest.sessions import Topic
from moorline.server.rest.shapes import Edge, NodeBrief, Session, brief_of, links_among, session_of
from moorline.server.state import Shared

router = new_router("changes")

_POLL_SECONDS = 0.15


class Changes(TypedDict):
    session: Session
    nodes: list[NodeBrief]
    edges: list[Edge]
    topics: list[Topic]
    generations: list[Generation]


class Ready(TypedDict):
    type: Literal["ready"]


class SessionChanged(TypedDict):
    type: Literal["session"]
    id: str
    version: int


class SessionDeleted(TypedDict):
    type: Literal["deleted"]
    id: str


@router.get("/sessions/{session}/changes")
def get_changes(
    session: AnySession, state: Shared, since: Annotated[int, Query(ge=0)] = 0
) -> Changes:
    """The nodes changed after a version, with all edges, topics and running generations.

    `since=0` is the whole canvas, and `session.version` is the next `since`.
    """
    changes = session.changes(since)
    return {
        "session": session_of(changes.info),
        "nodes": [brief_of(node) for node in changes.nodes if node.kind != "memory"],
        "edges": links_among(changes.edges),
        "topics": [{"id": topic.id, "label": topic.label} for topic in changes.topics],
        "generations": [
            {"id": answer.id, "question": answer.question.id, "text": "".join(answer.pieces)}
            for answer in state.engine.answers.running(session)
        ],
    }


@router.get("/events", response_class=EventSourceResponse)
async def follow_changes(
    request: Request, caller: Signed, state: Shared
) -> AsyncIterable[Ready | SessionChanged | SessionDeleted]:
    """An event whenever any process creates, writes or deletes one of the owner's sessions."""
    read = partial(state.engine.versions, owner=caller.owner)

    def look(known: Versions) -> Versions:
        api_caller(request, state)  # The token may have been revoked since.
        return read(known)

    known = await to_thread.run_sync(read)
    yield Ready(type="ready")
    while not state.closing.is_set():
        await asyncio.sleep(_POLL_SECONDS)
        try:
            versions = await to_thread.run_sync(look, known)
        except (StoreError, HTTPException):
            return
        if versions is known:
            continue
        for session in known.keys() - versions.keys():
            yield SessionDeleted(type="deleted", id=session)
        for session, version in versions.items() - known.items():
            yield SessionChanged(type="session", id=session, version=version)
        known = versions
