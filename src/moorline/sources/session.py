"""A session's own turns, material and facts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np

from moorline.assemble.frame import Frame
from moorline.assemble.inputs import Found
from moorline.graph.graph import Seqs
from moorline.graph.visibility import View
from moorline.recall import Hit, Query, Scope
from moorline.store.replica import Replica


@dataclass(frozen=True, slots=True)
class SessionSource:
    """Some of its nodes. The caller holds the replica's lock."""

    replica: Replica
    seqs: Seqs
    threads: Seqs | None = None

    @classmethod
    def visible(cls, replica: Replica, frame: Frame, view: View, *, history: bool) -> Self:
        """All that a view shows; without `history`, all but the path."""
        around = view.around
        others = [reach.node for reach in around.linked.values() if reach.node not in frame.path]
        others += around.loose.values()
        others += [memory.node for memory in around.standing["fact"] if not memory.sources]
        seqs = np.array(sorted({node.seq for node in others}), np.int64)
        threads = 1 + np.arange(len(seqs))
        if not history:
            return cls(replica, seqs, threads)
        path = frame.history if frame.question else frame.path
        turns = path.seqs[path.sizes() > 0]
        return cls(replica, np.append(turns, seqs), np.append(np.zeros_like(turns), threads))

    @contextmanager
    def candidates(self, query: Query) -> Iterator[Scope]:
        yield Scope(self.replica.index(), self.seqs, self.threads)

    def found(self, hit: Hit) -> Found:
        return Found(self.replica.graph.nodes[hit.slot], hit)

    @property
    def has_misfits(self) -> bool:
        return bool(self.replica.index().misfits)
