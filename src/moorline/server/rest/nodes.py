"""Nodes, and the links between them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from moorline.errors import InvalidInputError
from moorline.graph import node as graph
from moorline.graph.node import ROOT, Link, Material, State
from moorline.graph.times import now
from moorline.server.rest.routing import (
    AnyShelf,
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
def list_nodes(shelf: AnyShelf, cursor: Offset = 0, limit: Limit = 200) -> Page[NodeBrief]:
    """In order of arrival, with tombstones and without memories."""
    page = page_of(shelf.nodes(deleted=True), cursor, limit)
    return {"items": list(map(brief_of, page["items"])), "next": page["next"]}


@router.post(_NODES, status_code=201)
def add_node(given: NewNode, chat: Chat) -> Node:
    """Store a message or a piece of material. The model is not called."""
    role = (given.role or "user") if given.kind == "message" else given.kind
    links = [(link.target, link.relation) for link in given.links or ()]
    fields = {name: value for name, value in given if name not in ("kind", "role", "links")}
    return node_of(chat.add(role, links=links, **fields))


@router.patch(_NODES, status_code=204)
def arrange_nodes(given: Arrangement, shelf: AnyShelf) -> None:
    """Move, pin or mute many nodes in one write."""
    shelf.arrange(
        {item.id: item.model_dump(exclude={"id"}, exclude_unset=True) for item in given.items}
    )


@router.post(f"{_NODES}/read")
def read_nodes(given: Ids, shelf: AnyShelf) -> Nodes:
    """Unknown ids are skipped."""
    with shelf.replica.read() as replica:
        return {"items": [node_of(replica.graph[id]) for id in given.ids if id in replica.graph]}


@router.get(f"{_NODES}/{{node}}")
def get_node(node: str, shelf: AnyShelf) -> Node:
    return node_of(shelf.node(node))


@router.patch(f"{_NODES}/{{node}}")
def edit_node(node: str, given: NodeEdit, shelf: AnyShelf) -> Node:
    return node_of(shelf.edit(node, **dict(given)))


@router.delete(f"{_NODES}/{{node}}")
def delete_node(node: str, shelf: AnyShelf) -> Removed:
    """Gives back what was erased, for `restore`. The server keeps none of it."""
    with shelf.replica.read() as replica:
        edges = replica.graph.edges_from(node) + replica.graph.edges_to(node)
        removed = Removed(node=node_of(replica.graph[node]), edges=links_among(edges))
    shelf.delete(node)
    return removed


@router.post(f"{_NODES}/{{node}}/restore")
def restore_node(node: str, given: Restoration, shelf: AnyShelf) -> Node:
    """Undo a deletion. Links whose other end has been deleted are skipped."""
    if not isinstance(given.node.message.get("content", ""), str) and shelf.node(node).is_material:
        raise InvalidInputError("the content of a note, code, doc or decision must be text")
    kept = graph.Node(id=node, at=now(), **dict(given.node))
    return node_of(shelf.restore(kept, [graph.Edge(**edge, at=now()) for edge in given.edges]))


@router.get(_EDGES)
def list_edges(shelf: AnyShelf, cursor: Offset = 0, limit: Limit = 1000) -> Page[Edge]:
    """A message's own place in the tree is its `parent`, not an edge."""
    return page_of(links_among(shelf.edges()), cursor, limit)


@router.post(_EDGES, status_code=201)
def add_edge(edge: Edge, shelf: AnyShelf) -> Edge:
    shelf.link(**edge)
    return edge


@router.delete(_EDGES, status_code=204)
def delete_edge(source: str, target: str, relation: Link, shelf: AnyShelf) -> None:
    shelf.unlink(source, target, relation)
