"""Where in one session's tree a history lies.

Messages are compared by the digest they arrived with, so one that has since been edited, muted
or deleted is still recognised.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from moorline.graph.graph import Graph, Path
from moorline.graph.node import Node
from moorline.turn.clients.history import History
from moorline.wire import SYSTEM_ROLES


def descend(graph: Graph, known: Sequence[Node], history: History) -> list[Node]:
    """The nodes for as many turns as are stored, going on from `known` or else from a root."""
    known = known or _along_newest_path(graph, history)
    # Equal replies can stand side by side, and the history may go on under any of them.
    ends = [known[-1].id if known else None]
    last, length = ends[0], len(known)
    for at in range(len(known), len(history)):
        below = [node for end in ends for node in replies(graph, end)]
        same = [node for node in below if history.is_turn(at, node)]
        found = same or [node for node in below if history.may_be_turn(at, node)]
        if not found:
            break
        ends = [node.id for node in found]
        # A user's message that differs may be an edit, unless what follows it is the same again.
        if same or (at == length > 0 and history.roles[at] != "user"):
            last, length = ends[-1], at + 1
    return [*known, *reversed(list(islice(upwards(graph, last), length - len(known))))]


def inner_matches(graph: Graph, history: History) -> list[list[Node]]:
    """Every stretch that holds the history's past, for a client that leaves out its first turns."""
    past = history.past
    ends = (node for node in graph.nodes if history.may_be_turn(past - 1, node))
    stretches = (ending_at(graph, node, history, past) for node in ends)
    return [descend(graph, stretch, history) for stretch in stretches if stretch]


def overlap(path: Path, history: History) -> list[Node]:
    """The first turns of the history, where the path already ends with them: a retry."""
    for length in range(min(len(history), len(path)), 0, -1):
        last = path[-1]
        if history.is_turn(length - 1, last) and (
            stretch := ending_at(path.graph, last, history, length)
        ):
            return stretch
    return []


def ending_at(graph: Graph, end: Node, history: History, length: int) -> list[Node]:
    """The nodes for the history's first turns, if those are the ones that lead up to `end`."""
    stretch = []
    for at, node in zip(reversed(range(length)), upwards(graph, end.id), strict=False):
        if not history.may_be_turn(at, node):
            break
        stretch.append(node)
    stretch.reverse()
    whole = len(stretch) == length and any(map(history.is_turn, range(length), stretch))
    return stretch if whole else []


def is_from_root(graph: Graph, nodes: Sequence[Node]) -> bool:
    return next(upwards(graph, nodes[0].parent), None) is None


def replies(graph: Graph, parent: str | None) -> Iterator[Node]:
    """A message's children. Stored system prompts are looked through."""
    for node in graph.children(parent):
        if node.role in SYSTEM_ROLES:
            yield from replies(graph, node.id)
        else:
            yield node


def upwards(graph: Graph, node_id: str | None) -> Iterator[Node]:
    while node_id:
        node = graph[node_id]
        if node.role not in SYSTEM_ROLES:
            yield node
        node_id = node.parent


def _along_newest_path(graph: Graph, history: History) -> list[Node]:
    """The usual case, which needs no walk: the history goes on from the newest message."""
    newest = next((node for node in reversed(graph.nodes) if node.kind == "message"), None)
    path = list(graph.path(newest.id if newest else None))
    return path if [node.digest for node in path] == history.digests[: len(path)] else []
