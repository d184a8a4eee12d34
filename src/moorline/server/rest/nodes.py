"""Nodes, and the links between them."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

import moorline
from moorline import ROOT, Link, Material, State
from moorline.errors import InvalidInputError
from moorline.server.rest.routing import (
    AnySession,
    Body,
    Chat,
    Limit,
    Offset,
    Page,
    new_router,
    page_of,
)
from moorline.server.rest.shapes import Edge, Node, NodeBrief, brief_of, links_among, node_of

router = new_router("nodes")

_NODES = "/sessions/{session}/nodes"
_EDGES = "/sessions/{session}/edges"


class NewLink(Body):
    target: str
    relation: Link = "references"


class NewNode(Body):
    kind: Literal["message"] | Material = "message"
    role: Literal["user", "assistant", "system", "developer", Material] | None = None
    content: str | list[dict[str, Any]]
    name: str | None = Field(default=None, description="The speaker's.")
    at: str | None = Field(default=None, description="When it was said. By default now.")
    title: str | None = None
    tags: list[str] | None = None
    parent: str | None = Field(
        default=None, description=f'By default the head; "{ROOT}" starts a tree.'
    )
    position: tuple[float, float] | None = None
    source: str | None = None
    metadata: dict[str, Any] | None = None
    state: State | None = None
    links: list[NewLink] | None = None


class NodeEdit(Body):
    version: int | None = Field(
        default=None, description="If the node has changed since, it is a 409."
    )
    content: str | None = None
    title: str | None = None
    tags: list[str] | None = None
    state: State | None = None


class Placing(Body):
    id: str
    position: tuple[float, float] | None = Field(default=None, description="Null clears it.")
    state: State | None = None


class Arrangement(Body):
    items: Annotated[list[Placing], Field(max_length=25_000)]


class Ids(Body):
    ids: Annotated[list[str], Field(max_length=200)]


class Nodes(TypedDict):
    items: list[Node]


class Removed(TypedDict):
    node: Node
    edges: list[Edge]


class KeptNode(BaseModel):
    """The parts of a `Node` that restoring it reads."""

    message: dict[str, Any]
    title: str = ""
    tags: tuple[str, ...] = ()
    source: str = ""
    metadata: dict[str, Any] = {}
    state: State = "normal"
    position: tuple[float, float] | None = None


class Restoration(Body):
    node: KeptNode
    edges: list[Edge] = Field(default_factory=list, max_length=25_000)


@router.get(_NODES)
def list_nodes(session: AnySession, cursor: Offset = 0, limit: Limit = 200) -> Page[NodeBrief]:
    """In order of arrival, with tombstones and without memories."""
    page = page_of(session.nodes(deleted=True), cursor, limit)
    return {"items": list(map(brief_of, page["items"])), "next": page["next"]}


@router.post(_NODES, status_code=201)
def add_node(given: NewNode, chat: Chat) -> Node:
    """Store a message or a piece of material. The model is not called."""
    role = (given.role or "user") if given.kind == "message" else given.kind
    links = [(link.target, link.relation) for link in given.links or ()]
    fields = {name: value for name, value in given if name not in ("kind", "role", "links")}
    return node_of(chat.add(role, links=links, **fields))


@router.patch(_NODES, status_code=204)
def arrange_nodes(given: Arrangement, session: AnySession) -> None:
    """Move, pin or mute many nodes in one write."""
    session.arrange(
        {item.id: item.model_dump(exclude={"id"}, exclude_unset=True) for item in given.items}
    )


@router.post(f"{_NODES}/read")
def read_nodes(given: Ids, session: AnySession) -> Nodes:
    """Unknown ids are skipped."""
    return {"items": list(map(node_of, session.nodes(given.ids, memories=True, deleted=True)))}


@router.get(f"{_NODES}/{{node}}")
def get_node(node: str, session: AnySession) -> Node:
    return node_of(session.node(node))


@router.patch(f"{_NODES}/{{node}}")
def edit_node(node: str, given: NodeEdit, session: AnySession) -> Node:
    return node_of(session.edit(node, **dict(given)))


@router.delete(f"{_NODES}/{{node}}")
def delete_node(node: str, session: AnySession) -> Removed:
    """Gives back what was erased, for `restore`. The server keeps none of it."""
    removed = Removed(node=node_of(session.node(node)), edges=links_among(session.edges(node)))
    session.delete(node)
    return removed


@router.post(f"{_NODES}/{{node}}/restore")
def restore_node(node: str, given: Restoration, session: AnySession) -> Node:
    """Undo a deletion. Links whose other end has been deleted are skipped."""
    if (
        not isinstance(given.node.message.get("content", ""), str)
        and session.node(node).is_material
    ):
        raise InvalidInputError("the content of a note, code, doc or decision must be text")
    kept = moorline.Node(id=node, at=datetime.now(UTC), **dict(given.node))
    edges = [moorline.Edge(**edge, at=kept.at) for edge in given.edges]
    return node_of(session.restore(kept, edges))


@router.get(_EDGES)
def list_edges(session: AnySession, cursor: Offset = 0, limit: Limit = 1000) -> Page[Edge]:
    """A message's own place in the tree is its `parent`, not an edge."""
    return page_of(links_among(session.edges()), cursor, limit)


@router.post(_EDGES, status_code=201)
def add_edge(edge: Edge, session: AnySession) -> Edge:
    session.link(**edge)
    return edge


@router.delete(_EDGES, status_code=204)
def delete_edge(source: str, target: str, relation: Link, session: AnySession) -> None:
    session.unlink(source, target, relation)
