"""The memories of the branch that is being read, kept from one turn to the next.

Moving to another message costs only what differs: the memories of the messages that join or leave
the path, and those that the graph has changed since. The caller holds the replica's lock.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from heapq import nlargest
from itertools import chain
from operator import attrgetter
from typing import get_args
from weakref import WeakKeyDictionary

from moorline.graph.graph import Graph, Path
from moorline.graph.memories import (
    MemoryType,
    Status,
    is_visible,
    sources_of,
    status_of,
    successor,
    takes_effect,
)
from moorline.graph.node import Node
from moorline.memory.claim import Claim
from moorline.memory.remembered import Lookup, Remembered

_branches: WeakKeyDictionary[Graph, "Branch"] = WeakKeyDictionary()


def branch_at(graph: Graph, message: Node | None) -> "Branch":
    """The memories as of a message. A graph has one `Branch`, so this moves any given before."""
    branch = _branches.pop(graph, None) or Branch()
    branch.move(graph, message)
    _branches[graph] = branch  # One that failed halfway is not kept.
    return branch


class Branch:
    """A memory stands unless it is superseded or rejected. A fact that does not has fallen.

    It holds no reference to the graph, which could otherwise never be freed.
    """

    def __init__(self) -> None:
        self.rejected: dict[int, Claim] = {}
        """On any branch."""
        self.muted: set[int] = set()
        """Messages, on any branch."""
        self.by_handle = Lookup(attrgetter("handles"))
        self.by_word = Lookup(attrgetter("words"))
        self._by_gist = Lookup(lambda known: [known.claim.gist])
        self._by_kind = Lookup(lambda known: [(known.claim.type, known.claim.status)])
        # Any one term finds a gist that lies within another, and a long one is seldom shared.
        self._fallen_by_term = Lookup(lambda known: [max(known.claim.gist, key=len, default="")])
        self._known: dict[int, Remembered] = {}
        """All that were visible at some time, so that coming back to them reads nothing again."""
        self._visible: set[int] = set()
        self._standing: dict[int, Remembered] = {}
        self._fallen: dict[int, Remembered] = {}
        self._fact_texts: dict[int, str] = {}
        self._provisional: set[int] = set()
        self._end: str | None = None
        self._changes_seen = 0

    def get(self, node: Node) -> Remembered | None:
        """The memory, if it stands."""
        return self._standing.get(node.seq)

    def standing(self, type: MemoryType, status: Status = "active") -> list[Remembered]:
        """Oldest first."""
        return self._select(self._by_kind[type, status])

    def newest_facts(
        self, count: int, statuses: Iterable[Status] = get_args(Status)
    ) -> list[Remembered]:
        """Oldest first."""
        seqs = (seq for status in statuses for seq in self._by_kind["fact", status][-count:])
        return self._select(sorted(seqs)[-count:])

    def facts_with(self, handle: str, count: int) -> list[Remembered]:
        """The newest active facts that have this handle."""
        return self._select(self.by_handle[handle][-count:])

    def facts_sharing(self, words: frozenset[str], count: int) -> list[Remembered]:
        """The active facts that have most of these words, the newer first among equals."""
        shared = Counter(chain.from_iterable(self.by_word[word] for word in words))
        ranked = nlargest(count, zip(shared.values(), shared, strict=True))
        return self._select(seq for _, seq in ranked)

    def outdated_within(self, gist: frozenset[str]) -> Iterator[Claim]:
        """The facts whose values no longer hold, and lie within `gist`."""
        fallen = (self._fallen[seq].claim for t in ("", *gist) for seq in self._fallen_by_term[t])
        return (claim for claim in fallen if claim.gist <= gist and self._is_outdated(claim))

    def is_covered(self, claim: Claim) -> bool:
        """Whether a fact that is active or outdated takes in all of its words."""
        return any(
            known.claim.covers(claim)
            and (known.claim.status == "active" if stands else self._is_outdated(known.claim))
            for known, stands in self._facts_containing(claim.quote)
        )

    def has_uncertain(self, text: str) -> bool:
        return any(
            stands and (known.claim.status, known.claim.text) == ("uncertain", text)
            for known, stands in self._facts_containing(text)
        )

    def add(self, known: Remembered) -> None:
        """Have a new memory stand until the next move, though its sources lie further on."""
        self._provisional.add(known.node.seq)
        self._file(known, stands=True)

    def retire(self, known: Remembered) -> None:
        """Have a memory not stand until the next move."""
        self._provisional.add(known.node.seq)
        self._unfile(known.node.seq)

    def move(self, graph: Graph, message: Node | None) -> None:
        end = message.id if message else None
        touched = {*graph.changes[self._changes_seen :], *self._provisional}
        touched.update(node.seq for node in graph.between(self._end, end))
        self._end, self._changes_seen, self._provisional = end, len(graph.changes), set()
        path, memories = graph.path(end), {}
        for node in graph.select(touched):
            if node.kind == "memory":
                memories[node.id] = node
            elif node.kind == "message":
                (self.muted.add if node.state == "muted" else self.muted.discard)(node.seq)
            for edge in graph.edges_to(node.id, "derived_from"):
                memories[edge.source] = graph[edge.source]
        for node in memories.values():
            self._look_at(node, path)
        for node in graph.select(self._with_superseded(graph, memories.values())):
            if node.seq in self._visible:
                stands = status_of(node) != "rejected" and not successor(graph, node, self._sees)
                self._file(self._known[node.seq], stands)
            else:
                self._unfile(node.seq)

    def _sees(self, node: Node) -> bool:
        return node.seq in self._visible

    def _look_at(self, node: Node, path: Path) -> None:
        seq, sources = node.seq, sources_of(path.graph, node)
        self.rejected.pop(seq, None)
        if not node.deleted and status_of(node) == "rejected":
            self.rejected[seq] = Claim.of(node)
        known = self._known.get(seq)
        if known and known.node is not node:
            del self._known[seq]
        elif known and known.sources != sources:
            self._known[seq] = replace(known, sources=sources)
        if is_visible(node, sources, lambda source: source.is_material or source in path):
            self._visible.add(seq)
            if seq not in self._known:
                self._known[seq] = Remembered(node, Claim.of(node), sources)
        else:
            self._visible.discard(seq)

    def _with_superseded(self, graph: Graph, memories: Iterable[Node]) -> set[int]:
        """These memories, and the older ones whose standing may turn on them."""
        waiting = list(memories)
        found = {node.seq for node in waiting}
        while waiting:
            for edge in graph.edges_from(waiting.pop().id, "supersedes"):
                if (older := graph[edge.target]).seq not in found:
                    found.add(older.seq)
                    if not (self._sees(older) and takes_effect(older)):
                        waiting.append(older)
        return found

    def _file(self, known: Remembered, stands: bool) -> None:
        seq, place = known.node.seq, self._standing if stands else self._fallen
        if place.get(seq) is known:
            return
        self._unfile(seq)
        if known.claim.type == "fact":
            self._fact_texts[seq] = known.claim.text
        elif not stands:
            return
        place[seq] = known
        for lookup in self._lookups(known, stands):
            lookup.add(known)

    def _unfile(self, seq: int) -> None:
        self._fact_texts.pop(seq, None)
        for place in self._standing, self._fallen:
            if known := place.pop(seq, None):
                for lookup in self._lookups(known, place is self._standing):
                    lookup.remove(known)

    def _lookups(self, known: Remembered, stands: bool) -> list[Lookup]:
        if not stands:
            return [self._fallen_by_term]
        if (known.claim.type, known.claim.status) == ("fact", "active"):
            return [self._by_kind, self.by_handle, self.by_word, self._by_gist]
        return [self._by_kind]

    def _select(self, seqs: Iterable[int]) -> list[Remembered]:
        return [self._standing[seq] for seq in seqs]

    def _is_outdated(self, fallen: Claim) -> bool:
        return not self._by_gist[fallen.gist]

    def _facts_containing(self, text: str) -> Iterator[tuple[Remembered, bool]]:
        """Each with whether it stands. A plain search is quick, and is needed for few messages."""
        for seq in [seq for seq, whole in self._fact_texts.items() if text in whole]:
            yield self._standing.get(seq) or self._fallen[seq], seq in self._standing
