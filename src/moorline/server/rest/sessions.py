"""Sessions, knowledge bases, their topics, and search."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

from fastapi import Query
from typing_extensions import TypedDict

from moorline.graph.node import new_id
from moorline.server.rest.routing import (
    AnyShelf,
    Body,
    Chat,
    Limit,
    Offset,
    Page,
    Signed,
    new_router,
    page_of,
)
from moorline.server.rest.shapes import Session, session_of
from moorline.server.state import Shared
from moorline.sources.finding import Match, search_all, topic_names
from moorline.store.catalog import SessionInfo, SessionKind
from moorline.turn.runtime import Runtime

router = new_router("sessions")

Cursor = Annotated[str | None, Query(pattern=r"^[0-9]{1,12}\.[0-9]{1,20}-[0-9A-Za-z]{1,64}$")]
Few = Annotated[int, Query(ge=1, le=1000)]
Words = Annotated[str, Query(max_length=1000)]
_BATCH = 200


class NewSession(Body):
    name: str | None = None
    title: str | None = None
    project: str | None = None
    user: str | None = None
    knowledge: list[str] | None = None


class SessionEdit(Body):
    title: str | None = None
    project: str | None = None
    archived: bool | None = None
    knowledge: list[str] | None = None


class TopicEdit(Body):
    label: str


class TopicWish(Body):
    after: str | None = None
    topic: str | None = None


class Topic(TypedDict):
    id: str
    label: str


class Hit(TypedDict):
    session: str
    node: str
    snippet: str
    score: float


@router.get("/sessions")
def list_sessions(
    caller: Signed,
    state: Shared,
    cursor: Cursor = None,
    limit: Few = 100,
    archived: bool | None = None,
    project: str | None = None,
) -> Page[Session]:
    """Most recently active first."""
    runtime = state.engine.runtime
    wanted = (
        info
        for info in _listed(runtime, caller.owner, "chat", cursor)
        if archived in (None, runtime.is_archived(info)) and project in (None, info.project)
    )
    return _page(runtime, wanted, limit)


@router.post("/sessions", status_code=201)
def create_session(given: NewSession, caller: Signed, state: Shared) -> Session:
    """Get or create, by name and end user. With no name it is always new."""
    project = caller.grant.default_project(given.user or "")
    fields: dict[str, Any] = {"project": project, "knowledge": caller.knowledge or None}
    fields |= given.model_dump(exclude={"name"}, exclude_none=True)
    chat = state.engine.session(given.name or new_id(), owner=caller.owner, **fields)
    return get_session(chat, state)


@router.get("/sessions/{session}")
def get_session(shelf: AnyShelf, state: Shared) -> Session:
    return session_of(state.engine.runtime, shelf.info)


@router.patch("/sessions/{session}")
def edit_session(given: SessionEdit, chat: Chat, state: Shared) -> Session:
    chat.update(**dict(given))
    return get_session(chat, state)


@router.delete("/sessions/{session}", status_code=204)
def delete_session(shelf: AnyShelf, state: Shared) -> None:
    state.engine.delete(shelf)


@router.get("/knowledge")
def list_knowledge(
    caller: Signed, state: Shared, cursor: Cursor = None, limit: Few = 100
) -> Page[Session]:
    """A knowledge base's id serves in the paths for sessions, to read, search and delete."""
    runtime = state.engine.runtime
    return _page(runtime, _listed(runtime, caller.owner, "knowledge", cursor), limit)


@router.get("/sessions/{session}/topics")
def list_topics(shelf: AnyShelf, cursor: Offset = 0, limit: Limit = 1000) -> Page[Topic]:
    """Those of every branch. A topic's id is that of the message which first opened it."""
    with shelf.replica.read() as replica:
        topics = [Topic(id=topic.id, label=topic.label) for topic in topic_names(replica)]
    return page_of(topics, cursor, limit)


@router.patch("/sessions/{session}/topics/{topic}")
def rename_topic(topic: str, given: TopicEdit, chat: Chat) -> Topic:
    """An empty label returns to the computed one."""
    return Topic(id=topic, label=chat.name_topic(topic, given.label).label)


@router.put("/sessions/{session}/next-topic")
def set_next_topic(given: TopicWish, chat: Chat, state: Shared) -> Session:
    """Have the next user message open a new topic, or go back to `topic`."""
    chat.new_topic(given.topic, after=given.after)
    return get_session(chat, state)


@router.delete("/sessions/{session}/next-topic")
def withdraw_next_topic(chat: Chat, state: Shared) -> Session:
    chat.same_topic()
    return get_session(chat, state)


@router.get("/sessions/{session}/search")
def search_session(q: Words, shelf: AnyShelf, cursor: Offset = 0, limit: Few = 50) -> Page[Hit]:
    """Over all branches and material: the very text first, then all of its words."""
    hits = [_hit(shelf.id, match) for match in shelf.search(q, cursor + limit + 1)]
    return page_of(hits, cursor, limit)


@router.get("/search")
def search(
    q: Words, caller: Signed, state: Shared, cursor: Offset = 0, limit: Few = 50
) -> Page[Hit]:
    """Over all sessions, most recently active first."""
    found = search_all(state.engine.runtime.replicas, caller.owner, q, cursor + limit + 1)
    return page_of([_hit(session, match) for session, match in found], cursor, limit)


def _hit(session: str, match: Match) -> Hit:
    return Hit(session=session, node=match.node.id, snippet=match.snippet, score=match.score)


def _listed(
    runtime: Runtime, owner: str, kind: SessionKind, cursor: str | None
) -> Iterator[SessionInfo]:
    catalog, after = runtime.store.catalog(owner), None
    if cursor:
        active, _, session_id = cursor.partition("-")
        after = SessionInfo(owner=owner, name="", id=session_id, active=float(active))
    while batch := catalog.page(kind, _BATCH, after):
        yield from batch
        after = batch[-1]


def _page(runtime: Runtime, infos: Iterator[SessionInfo], limit: int) -> Page[Session]:
    shown = list(islice(infos, limit))
    cursor = f"{shown[-1].active:.9f}-{shown[-1].id}" if next(infos, None) else None
    return {"items": [session_of(runtime, info) for info in shown], "next": cursor}
