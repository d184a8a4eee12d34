"""One session's nodes and edges, in memory."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from moorline.errors import InvalidInputError, NotFoundError
from moorline.graph.node import Edge, Node, Relation
from moorline.phrases.problems import Problem
from moorline.wire import RESULT_ROLES, SYSTEM_ROLES

Seqs: TypeAlias = NDArray[np.int64]
_EdgesByNode: TypeAlias = defaultdict[str, dict[tuple[str, str, Relation], Edge]]


class Voice(IntEnum):
    OTHER = 0
    USER = 1
    TOOL = 2
    SYSTEM = 3


_VOICES = {
    "user": Voice.USER,
    **dict.fromkeys(RESULT_ROLES, Voice.TOOL),
    **dict.fromkeys(SYSTEM_ROLES, Voice.SYSTEM),
}


@dataclass(frozen=True, slots=True)
class Path:
    """The messages from a root down to a focus, tombstones included."""

    graph: "Graph"
    seqs: Seqs

    def __len__(self) -> int:
        return len(self.seqs)

    def __getitem__(self, depth: int) -> Node:
        return self.graph.nodes[int(self.seqs[depth])]

    def __iter__(self) -> Iterator[Node]:
        return map(self.graph.nodes.__getitem__, self.seqs.tolist())

    def __contains__(self, node: Node) -> bool:
        depth = self.graph.depth(node)
        return 0 <= depth < len(self.seqs) and self.seqs[depth] == node.seq

    def until(self, depth: int) -> "Path":
        return Path(self.graph, self.seqs[:depth])

    def backwards(self) -> Iterator[Node]:
        return (self.graph.nodes[seq] for seq in self.seqs[::-1])

    def among(self, seqs: set[int]) -> list[Node]:
        """Those of `seqs` that lie on the path, oldest first."""
        return [self.graph.nodes[seq] for seq in self._holding(seqs).tolist()]

    def last_among(self, seqs: set[int]) -> Node | None:
        found = self._holding(seqs)
        return self.graph.nodes[int(found[-1])] if len(found) else None

    def _holding(self, seqs: set[int]) -> Seqs:
        wanted = np.fromiter(seqs, np.int64, len(seqs))
        wanted.sort()
        depths = np.frombuffer(self.graph.depths, np.int64)[wanted]
        within = (depths >= 0) & (depths < len(self.seqs))
        found: Seqs = wanted[within][self.seqs[depths[within]] == wanted[within]]
        return found

    def sizes(self) -> Seqs:
        """The tokens of each message; zero for one that is muted or deleted."""
        return np.frombuffer(self.graph.sizes, np.int64)[self.seqs]

    def said_by(self, voice: Voice) -> NDArray[np.bool_]:
        matches: NDArray[np.bool_] = np.frombuffer(self.graph.voices, np.int8)[self.seqs] == voice
        return matches


class Graph:
    """Holds what it is given, with the lookups that keep assembly independent of its size."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.sizes = array("q")
        self.voices = array("b")
        self.materials: set[int] = set()
        self.memories: set[int] = set()
        self.pinned: set[int] = set()
        self.shifts: set[int] = set()
        self.chosen_shifts: set[int] = set()
        self.wired: set[int] = set()
        """Nodes that have, or once had, an edge other than `reply_to`."""
        self.rewirings = 0
        """Counts changes other than new messages, any of which may change what is visible."""
        self.rewrites = 0
        """Counts edits, deletions and mutes, after which nothing derived from text holds."""
        self.reshifts = 0
        """Counts changes to where topics begin."""
        self.changes = array("q")
        """The `seq` of each node that was put, and of both ends of each changed edge, in order."""
        self._seqs: dict[str, int] = {}
        self._sources: dict[str, int] = {}
        self._titles: defaultdict[str, set[int]] = defaultdict(set)
        self.depths = array("q")
        # Most messages have one child, and a list for each would keep the garbage collector busy.
        self._first_child: dict[str | None, int] = {}
        self._forks: defaultdict[str | None, list[int]] = defaultdict(list)
        self._outgoing: _EdgesByNode = defaultdict(dict)
        self._incoming: _EdgesByNode = defaultdict(dict)
        self._last_path = Path(self, np.empty(0, np.int64))

    def __contains__(self, node_id: object) -> bool:
        return node_id in self._seqs

    def __getitem__(self, node_id: str) -> Node:
        try:
            return self.nodes[self._seqs[node_id]]
        except (KeyError, TypeError):
            if isinstance(node_id, str):
                raise NotFoundError(Problem.NO_SUCH_NODE(id=node_id[:40])) from None
            given = type(node_id).__name__
            raise InvalidInputError(f"a node is named by its `id`, not by a {given}") from None

    def put(self, node: Node) -> None:
        """Add the next node, or replace an earlier one with its new state."""
        self.changes.append(node.seq)
        if node.seq == len(self.nodes):
            self._append(node)
        else:
            old, self.nodes[node.seq] = self.nodes[node.seq], node
            self.rewirings += (old.version, old.state) != (node.version, node.state)
            self.rewrites += node.kind != "memory" and (
                (old.version, old.sendable) != (node.version, node.sendable)
            )
            self.reshifts += old.shift != node.shift
            for group in (self.materials, self.memories, self.pinned, self.shifts):
                group.discard(node.seq)
            self.chosen_shifts.discard(node.seq)
            if same_title := self._titles.get(old.title):
                same_title.discard(node.seq)
                if not same_title:  # A deleted title must not stay in memory.
                    del self._titles[old.title]
        self.sizes[node.seq] = node.tokens if node.sendable else 0
        if node.shift:
            self.shifts.add(node.seq)
            if node.shift.chosen:
                self.chosen_shifts.add(node.seq)
        if node.deleted:
            return
        if node.source and node.kind in ("doc", "code"):
            self._sources[node.source] = node.seq
        if node.is_material:
            self._titles[node.title].add(node.seq)
        if node.state == "pinned":
            self.pinned.add(node.seq)
        if node.kind != "message":
            (self.materials if node.is_material else self.memories).add(node.seq)

    def _append(self, node: Node) -> None:
        self.nodes.append(node)
        self.sizes.append(0)
        self.voices.append(_VOICES.get(node.role, Voice.OTHER))
        self._seqs[node.id] = node.seq
        if node.kind == "message":
            self.depths.append(self.depths[self._seqs[node.parent]] + 1 if node.parent else 0)
            if self._first_child.setdefault(node.parent, node.seq) != node.seq:
                self._forks[node.parent].append(node.seq)
        else:
            self.depths.append(-1)
            self.rewirings += 1

    def connect(self, edge: Edge) -> None:
        self._outgoing[edge.source][edge.key] = self._incoming[edge.target][edge.key] = edge
        self.wired.update((self._seqs[edge.source], self._seqs[edge.target]))
        self._note_rewiring(edge)

    def disconnect(self, edge: Edge) -> None:
        self._outgoing[edge.source].pop(edge.key, None)
        self._incoming[edge.target].pop(edge.key, None)
        self._note_rewiring(edge)

    def _note_rewiring(self, edge: Edge) -> None:
        self.changes.extend((self._seqs[edge.source], self._seqs[edge.target]))
        self.rewirings += 1

    def from_source(self, source: str) -> Node | None:
        """The document that was read from a file, if it is still there."""
        node = self.nodes[self._sources[source]] if source in self._sources else None
        return node if node and not node.deleted and node.source == source else None

    def titled(self, title: str) -> list[Node]:
        """The material that has a title."""
        return self.select(self._titles.get(title, ()))

    def depth(self, node: Node) -> int:
        """How many ancestors a stored message has; -1 for anything else."""
        return self.depths[node.seq] if node.seq >= 0 else -1

    def children(self, parent: str | None) -> list[Node]:
        if (first := self._first_child.get(parent)) is None:
            return []
        return [self.nodes[seq] for seq in (first, *self._forks.get(parent, ()))]

    def edges_from(self, node_id: str, *relations: Relation) -> list[Edge]:
        return _having(self._outgoing, node_id, relations)

    def edges_to(self, node_id: str, *relations: Relation) -> list[Edge]:
        return _having(self._incoming, node_id, relations)

    def edges(self) -> Iterator[Edge]:
        """Every edge but `reply_to`, which is each node's `parent`."""
        for edges in self._outgoing.values():
            yield from edges.values()

    def select(self, seqs: Iterable[int]) -> list[Node]:
        return [self.nodes[seq] for seq in sorted(seqs)]

    def between(self, one: str | None, other: str | None) -> Iterator[Node]:
        """The messages that are on the path to only one of these two."""
        while one != other:
            deeper = max((self[end] for end in (one, other) if end), key=self.depth)
            yield deeper
            one, other = deeper.parent, other if deeper.id == one else one

    def path(self, focus: str | None) -> Path:
        """The path that ends at a message. It costs only what differs from the last one."""
        known, fresh = self._last_path, []
        node = self[focus] if focus else None
        while node and node not in known:
            fresh.append(node.seq)
            node = self[node.parent] if node.parent else None
        shared = known.until(self.depth(node) + 1 if node else 0)
        if not fresh:
            return shared
        self._last_path = Path(self, np.concatenate((shared.seqs, fresh[::-1])))
        return self._last_path


def _having(edges: _EdgesByNode, node_id: str, relations: tuple[Relation, ...]) -> list[Edge]:
    found = edges.get(node_id, {}).values()
    return [edge for edge in found if not relations or edge.relation in relations]
