"""From what a person types to the session or node that they mean."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from moorline.cli.terminal import note
from moorline.errors import InvalidInputError, NotFoundError

if TYPE_CHECKING:
    from moorline import Engine, Node, Session
    from moorline.base_session import BaseSession

_BaseSession = TypeVar("_BaseSession", bound="BaseSession")

_SHOWN_ID, _SHORTEST_ID = 8, 4
_CATCH_UP_SECONDS = 5


def short(full_id: str | None) -> str:
    return (full_id or "")[:_SHOWN_ID]


def find_session(engine: "Engine", reference: str | None, owner: str) -> "Session":
    """With no reference, the one that was last active."""
    sessions = engine.sessions(owner=owner)
    if reference is not None:
        return pick(sessions, reference)
    if not sessions:
        raise NotFoundError("there is no session yet; start one with `moorline chat` or `import`")
    return sessions[0]


def find_any_session(engine: "Engine", reference: str, owner: str) -> "BaseSession":
    """A session or a knowledge base."""
    return pick(all_sessions(engine, owner), reference)


def all_sessions(engine: "Engine", owner: str) -> list["BaseSession"]:
    """With the knowledge bases."""
    return [*engine.sessions(owner=owner), *engine.knowledge_bases(owner=owner)]


def session_for(engine: "Engine", reference: str, owner: str, user: str = "") -> "Session":
    """The session with this id, or else the owner's own with this name, made if need be."""
    by_id = (s for s in engine.sessions(owner=owner) if reference in (s.id, short(s.id)))
    return next(by_id, None) or engine.session(reference, owner=owner, user=user)


def pick(sessions: Sequence[_BaseSession], reference: str) -> _BaseSession:
    """By name, or by the start of an id."""
    found = [session for session in sessions if session.name == reference] or [
        session for session in sessions if _starts(session.id, reference)
    ]
    if not found:
        raise NotFoundError(
            f"there is no session {reference!r:.60}; `moorline sessions` lists them"
        )
    if len(found) > 1:
        ids = ", ".join(short(session.id) for session in found[:5])
        raise InvalidInputError(f"{reference!r:.60} could be several sessions; use an id: {ids}")
    return found[0]


def find_node(session: "BaseSession", reference: str) -> "Node":
    """By its id, or the start of it."""
    nodes = session.nodes(memories=True, deleted=True)
    found = [node for node in nodes if node.id == reference] or [
        node for node in nodes if _starts(node.id, reference)
    ]
    if not found:
        raise NotFoundError(f"the session {session.name!r} has no node {reference!r:.40}")
    if len(found) > 1:
        raise InvalidInputError(f"several ids start with {reference!r}; give more of it")
    return found[0]


def catch_up(engine: "Engine", chat: "Session", wait: bool = False) -> None:
    """Short commands leave background work undone, so one that shows its results does some."""
    if wait:
        engine.wait()
    elif not chat.catch_up(_CATCH_UP_SECONDS):
        note("Some of this session is not analysed yet. Add --wait to finish that first.")


def _starts(full_id: str, reference: str) -> bool:
    return len(reference) >= _SHORTEST_ID and full_id.startswith(reference.lower())
