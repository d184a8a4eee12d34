"""A stored memory and what it claims, and a way to find such memories by their terms."""

from bisect import bisect_left, insort
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from moorline.graph.graph import Graph
from moorline.graph.memories import sources_of
from moorline.graph.node import Node
from moorline.memory.claim import Claim, gist
from moorline.memory.compare import handles


@dataclass(frozen=True, eq=False)
class Remembered:
    node: Node
    claim: Claim
    sources: tuple[Node, ...]

    @classmethod
    def of(cls, node: Node, graph: Graph) -> "Remembered":
        return cls(node, Claim.of(node), sources_of(graph, node))

    @cached_property
    def handles(self) -> frozenset[str]:
        return handles(self.claim)

    @cached_property
    def words(self) -> frozenset[str]:
        return gist(self.node.content)


class Lookup:
    """Memories' `seq`s by key. Keys are slow to work out, so that waits until one is asked for."""

    def __init__(self, keys: Callable[[Remembered], Iterable[Hashable]]) -> None:
        self.keys = keys
        self.waiting: dict[int, Remembered] = {}
        self._seqs: dict[Hashable, list[int]] = {}

    def __getitem__(self, key: Hashable) -> Sequence[int]:
        """Oldest first."""
        if self.waiting:
            waiting, self.waiting = self.waiting, {}
            for seq, known in waiting.items():
                for own in self.keys(known):
                    insort(self._seqs.setdefault(own, []), seq)
        return self._seqs.get(key, ())

    def add(self, known: Remembered) -> None:
        self.waiting[known.node.seq] = known

    def remove(self, known: Remembered) -> None:
        if not self.waiting.pop(known.node.seq, None):
            for key in self.keys(known):
                seqs = self._seqs[key]
                del seqs[bisect_left(seqs, known.node.seq)]
                if not seqs:
                    del self._seqs[key]
