"""Sessions, knowledge bases, their topics, and search."""

from typing import Annotated, Any

from fastapi import Query
from typing_extensions import TypedDict

import moorline
from moorline import SearchResult, SessionInfo, new_id
from moorline.server.rest.routing import (
    AnySession,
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

router = new_router("sessions")

Cursor = Annotated[str | None, Query(pattern=r"^[0-9]{1,12}\.[0-9]{1,20}-[0-9A-Za-z]{1,64}$")]
Few = Annotated[int, Query(ge=1, le=1000)]
Words = Annotated[str, Query(max_length=1000)]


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
    found = state.engine.catalog(
        owner=caller.owner,
        archived=archived,
        project=project,
        after=_after(cursor),
        limit=limit + 1,
    )
    return _page(found, limit)


@router.post("/sessions", status_code=201)
def create_session(given: NewSession, caller: Signed, state: Shared) -> Session:
    """Get or create, by name and end user. With no name it is always new."""
    project = caller.grant.default_project(given.user or "")
    fields: dict[str, Any] = {"project": project, "knowledge": caller.knowledge or None}
    fields |= given.model_dump(exclude={"name"}, exclude_none=True)
    chat = state.engine.session(given.name or new_id(), owner=caller.owner, **fields)
    return get_session(chat)


@router.get("/sessions/{session}")
def get_session(session: AnySession) -> Session:
    return session_of(session.describe())


@router.patch("/sessions/{session}")
def edit_session(given: SessionEdit, chat: Chat) -> Session:
    chat.update(**dict(given))
    return get_session(chat)


@router.delete("/sessions/{session}", status_code=204)
def delete_session(session: AnySession, state: Shared) -> None:
    state.engine.delete(session)


@router.get("/knowledge")
def list_knowledge(
    caller: Signed, state: Shared, cursor: Cursor = None, limit: Few = 100
) -> Page[Session]:
    """A knowledge base's id serves in the paths for sessions, to read, search and delete."""
    found = state.engine.catalog(
        "knowledge", owner=caller.owner, after=_after(cursor), limit=limit + 1
    )
    return _page(found, limit)


@router.get("/sessions/{session}/topics")
def list_topics(session: AnySession, cursor: Offset = 0, limit: Limit = 1000) -> Page[Topic]:
    """Those of every branch. A topic's id is that of the message which first opened it."""
    topics = session.topics() if isinstance(session, moorline.Session) else []
    return page_of([Topic(id=topic.id, label=topic.label) for topic in topics], cursor, limit)


@router.patch("/sessions/{session}/topics/{topic}")
def rename_topic(topic: str, given: TopicEdit, chat: Chat) -> Topic:
    """An empty label returns to the computed one."""
    return Topic(id=topic, label=chat.name_topic(topic, given.label).label)


@router.put("/sessions/{session}/next-topic")
def set_next_topic(given: TopicWish, chat: Chat) -> Session:
    """Have the next user message open a new topic, or go back to `topic`."""
    chat.new_topic(given.topic, after=given.after)
    return get_session(chat)


@router.delete("/sessions/{session}/next-topic")
def withdraw_next_topic(chat: Chat) -> Session:
    chat.same_topic()
    return get_session(chat)


@router.get("/sessions/{session}/search")
def search_session(q: Words, session: AnySession, cursor: Offset = 0, limit: Few = 50) -> Page[Hit]:
    """Over all branches and material: the very text first, then all of its words."""
    return page_of(list(map(_hit, session.search(q, cursor + limit + 1))), cursor, limit)


@router.get("/search")
def search(
    q: Words, caller: Signed, state: Shared, cursor: Offset = 0, limit: Few = 50
) -> Page[Hit]:
    """Over all sessions, most recently active first."""
    found = state.engine.search(q, cursor + limit + 1, owner=caller.owner)
    return page_of(list(map(_hit, found)), cursor, limit)


def _hit(found: SearchResult) -> Hit:
    return Hit(session=found.session, node=found.node.id, snippet=found.snippet, score=found.score)


def _after(cursor: str | None) -> tuple[float, str] | None:
    active, _, session_id = (cursor or "").partition("-")
    return (float(active), session_id) if cursor else None


def _page(found: list[SessionInfo], limit: int) -> Page[Session]:
    shown = found[:limit]
    cursor = f"{shown[-1].active:.9f}-{shown[-1].id}" if found[limit:] else None
    return {"items": list(map(session_of, shown)), "next": cursor}
