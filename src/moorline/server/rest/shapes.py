"""Sessions, nodes and edges as the API gives them."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NotRequired, cast, get_args

from typing_extensions import TypedDict

import moorline
from moorline import Kind, Link, NextTopic, SessionInfo, Shift, State
from moorline.wire import calls_of

_PREVIEW_CHARACTERS = 200
_LINKS = get_args(Link)


class Session(TypedDict):
    id: str
    name: str
    title: str
    project: str
    user: str
    knowledge: list[str]
    archived: bool
    created: datetime
    active: datetime
    version: int
    head: str | None
    next_topic: NextTopic | None


class NodeBrief(TypedDict):
    """A field that is left out is empty, null, false, 0 or "normal"."""

    id: str
    seq: int
    kind: Kind
    role: str
    preview: str
    tokens: int
    at: datetime
    version: int
    parent: NotRequired[str]
    title: NotRequired[str]
    state: NotRequired[State]
    tags: NotRequired[tuple[str, ...]]
    position: NotRequired[tuple[float, float]]
    shift: NotRequired[Shift]
    stale: NotRequired[bool]
    deleted: NotRequired[bool]
    partial: NotRequired[bool]
    hazards: NotRequired[int]


class Node(NodeBrief):
    content: str
    message: dict[str, Any]
    source: str
    metadata: dict[str, Any]
    locked: bool


class Edge(TypedDict):
    source: str
    target: str
    relation: Link


def session_of(info: SessionInfo) -> Session:
    return {
        "id": info.id,
        "name": info.name,
        "title": info.title,
        "project": info.project,
        "user": info.user,
        "knowledge": list(info.knowledge),
        "archived": info.archived,
        "created": datetime.fromtimestamp(info.created, UTC),
        "active": datetime.fromtimestamp(info.active, UTC),
        "version": info.version,
        "head": info.head,
        "next_topic": info.next_topic,
    }


def brief_of(node: moorline.Node) -> NodeBrief:
    brief: dict[str, Any] = {
        "id": node.id,
        "seq": node.seq,
        "kind": node.kind,
        "role": node.role,
        "preview": (node.content or _calls(node))[:_PREVIEW_CHARACTERS],
        "tokens": node.tokens,
        "at": node.at,
        "version": node.version,
    }
    for name in ("parent", "title", "tags", "position", "shift", "stale", "deleted"):
        if value := getattr(node, name):
            brief[name] = value
    if node.state != "normal":
        brief["state"] = node.state
    if node.metadata.get("partial"):
        brief["partial"] = True
    if isinstance(hazards := node.metadata.get("hazards"), list):
        brief["hazards"] = len(hazards)
    return cast(NodeBrief, brief)


def node_of(node: moorline.Node) -> Node:
    return {
        **brief_of(node),
        "content": node.content,
        "message": node.message,
        "source": node.source,
        "metadata": dict(node.metadata),
        "locked": node.locked,
    }


def links_among(edges: Iterable[moorline.Edge]) -> list[Edge]:
    """The edges that users make. Those of memories show in the memories."""
    return [
        {"source": edge.source, "target": edge.target, "relation": cast(Link, edge.relation)}
        for edge in edges
        if edge.relation in _LINKS
    ]


def _calls(node: moorline.Node) -> str:
    return " ".join(f"{call.name}({call.arguments})" for call in calls_of(node.message))
