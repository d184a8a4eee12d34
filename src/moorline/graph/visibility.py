"""What can be seen from a focus. No layer of a prompt looks anywhere else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from moorline.graph.graph import Graph, Path
from moorline.graph.memories import Memory, MemoryType, corrections, memories_given, standing
from moorline.graph.node import LINKS, Node

MAX_HOPS = 3


@dataclass(frozen=True, slots=True)
class Reach:
    """How links lead from the path to a node."""

    node: Node
    hops: int
    anchor: int
    """The depth of the message that the links start from; greater is more recent."""


@dataclass(frozen=True, slots=True)
class Surroundings:
    """All that is visible besides the path itself."""

    linked: dict[str, Reach]
    loose: dict[str, Node]
    """Material that is attached to no branch."""
    memories: dict[str, Memory]
    standing: dict[MemoryType, list[Memory]]
    corrections: dict[str, list[Memory]]


@dataclass(frozen=True, slots=True)
class View:
    path: Path
    around: Surroundings

    def sees(self, node: Node) -> bool:
        around = self.around
        return node.sendable and (
            node in self.path
            or node.id in around.linked
            or node.id in around.loose
            or node.id in around.memories
        )


_last_seen: WeakKeyDictionary[Graph, tuple[object, Surroundings]] = WeakKeyDictionary()


def view_from(path: Path, links: Sequence[Node] = (), hops: int = MAX_HOPS) -> View:
    """The view from the end of `path`, for a next message that is wired to `links`."""
    graph = path.graph
    last = path.last_among(graph.wired)
    # Paths that share their last wired message have the same surroundings.
    key = (graph.rewirings, last and last.seq, [node.seq for node in links], hops)
    cached = _last_seen.get(graph)
    if cached and cached[0] == key and not links:
        return View(path, cached[1])
    anchors = path.among(graph.wired)
    linked = _follow_links(path, anchors, links, min(hops, MAX_HOPS))
    loose = _loose_material(graph)
    on_path = {node.id for node in anchors}
    memories = memories_given(
        graph, lambda node: node.id in on_path or node.id in linked or node.id in loose
    )
    around = Surroundings(linked, loose, memories, standing(memories), corrections(graph, memories))
    _last_seen[graph] = key, around
    return View(path, around)


def _neighbours(graph: Graph, node: Node) -> Iterator[Node]:
    for edge in graph.edges_from(node.id, *LINKS):
        yield graph[edge.target]
    for edge in graph.edges_to(node.id, *LINKS):
        # A message that points here belongs to its own branch, and stays there.
        if (source := graph[edge.source]).is_material:
            yield source


def _follow_links(
    path: Path, anchors: Sequence[Node], links: Sequence[Node], max_hops: int
) -> dict[str, Reach]:
    graph = path.graph
    frontier = [(node, len(path)) for node in links]
    for anchor in reversed(anchors):
        if anchor.sendable:
            frontier += [(node, graph.depth(anchor)) for node in _neighbours(graph, anchor)]
    reached: dict[str, Reach] = {}
    for hops in range(1, max_hops + 1):
        arrivals, frontier = frontier, []
        for node, depth in arrivals:
            if node.sendable and node.id not in reached and node.kind != "memory":
                reached[node.id] = Reach(node, hops, depth)
                frontier += [(neighbour, depth) for neighbour in _neighbours(graph, node)]
    return reached


def _loose_material(graph: Graph) -> dict[str, Node]:
    def joined(node: Node) -> list[Node]:
        ends = [edge.target for edge in graph.edges_from(node.id, *LINKS)]
        ends += [edge.source for edge in graph.edges_to(node.id, *LINKS)]
        return [graph[end] for end in ends]

    loose = {node.id: node for node in graph.select(graph.materials)}
    attached = [
        node for node in loose.values() if any(end.kind == "message" for end in joined(node))
    ]
    while attached:
        if node := loose.pop(attached.pop().id, None):
            attached += joined(node)
    return {node_id: node for node_id, node in loose.items() if node.sendable}
