"""Where in one session's tree a history lies.

Messages are compared by the digest they arrived with, so one that has since been edited, muted
or deleted is still recognised.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from moorline.graph.graph import Graph, Path
from moorline.graph.messages import SYSTEM_ROLES
from moorline.graph.node import Node
from moorline.histories.history import History


def descend(graph: Graph, known: Sequence[Node], history: History) -> list[Node]:
    """The nodes for as many turns as are stored, going on from `known` or else from a root."""
    known = known or _along_newest_path(graph, history)
    # Equal replies can stand side by side, and the history may go on under any of them.
    ends, more = [known[-1].id if known else None], 0
    for digest in history.digests[len(known) :]:
        found = [node for end in ends for node in replies(graph, end) if node.digest == digest]
        if not found:
            break
        ends, more = [node.id for node in found], more + 1
    return [*known, *reversed(list(islice(_upwards(graph, ends[-1]), more)))]


def inner_matches(graph: Graph, history: History) -> list[list[Node]]:
    """Every stretch that holds the history's past, for a client that leaves out its first turns."""
    past = history.digests[: history.past]
    ends = (node for node in graph.nodes if node.digest == past[-1])
    stretches = (_ending_at(graph, node, past) for node in ends)
    return [descend(graph, stretch, history) for stretch in stretches if stretch]


def overlap(path: Path, history: History) -> list[Node]:
    """The first turns of the history, where the path already ends with them: a retry."""
    for length in range(min(len(history), len(path)), 0, -1):
        if stretch := _ending_at(path.graph, path[-1], history.digests[:length]):
            return stretch
    return []


def replies(graph: Graph, parent: str | None) -> Iterator[Node]:
    """A message's children. Stored system prompts are looked through."""
    for node in graph.children(parent):
        if node.role in SYSTEM_ROLES:
            yield from replies(graph, node.id)
        else:
            yield node


def _along_newest_path(graph: Graph, history: History) -> list[Node]:
    """The usual case, which needs no walk: the history goes on from the newest message."""
    newest = next((node for node in reversed(graph.nodes) if node.kind == "message"), None)
    path = list(graph.path(newest.id if newest else None))
    return path if [node.digest for node in path] == history.digests[: len(path)] else []


def _ending_at(graph: Graph, end: Node, digests: Sequence[bytes]) -> list[Node]:
    stretch = []
    for node, digest in zip(_upwards(graph, end.id), reversed(digests), strict=False):
        if node.digest != digest:
            break
        stretch.append(node)
    return stretch[::-1] if len(stretch) == len(digests) else []


def _upwards(graph: Graph, node_id: str | None) -> Iterator[Node]:
    while node_id:
        node = graph[node_id]
        if node.role not in SYSTEM_ROLES:
            yield node
        node_id = node.parent
