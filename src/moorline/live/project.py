"""One index over the sessions of a project, so that they can recall each other's turns."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from moorline.errors import NotFoundError
from moorline.graph.graph import Seqs
from moorline.graph.memories import Memory
from moorline.graph.node import Node
from moorline.graph.visibility import view_from
from moorline.live.replica import Replica, attach, entry_of
from moorline.recall import Index, Scope
from moorline.store.catalog import SessionInfo


@dataclass(slots=True)
class Member:
    info: SessionInfo
    slots: list[int] = field(default_factory=list)
    """For each of the session's nodes, by `seq`."""
    on_path: Seqs = field(default_factory=lambda: np.empty(0, np.int64))
    corrections: dict[str, list[Memory]] = field(default_factory=dict)
    vectors_version: int = 0


class Project:
    """Its lock is taken before any session's."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.index = Index()
        self.members: dict[str, Member] = {}
        self.nodes: dict[int, tuple[Member, Node]] = {}
        self._next_slot = 0

    @property
    def nbytes(self) -> int:
        return 2 * self.index.nbytes

    def catch_up(
        self, versions: Mapping[str, int], asker: str, replica: Callable[[str], Replica]
    ) -> None:
        """Follow the sessions in `versions`. The asker's own turns can wait until another asks."""
        for gone in self.members.keys() - versions.keys():
            self._drop(gone)
        for session, version in versions.items():
            member = self.members.get(session)
            if session != asker and not (member and member.info.version >= version):
                with suppress(NotFoundError), replica(session).read() as current:
                    if member and member.info.restored != current.info.restored:
                        self._drop(session)
                        member = None
                    self._follow(member or Member(current.info), current)
        self.members = {key: self.members[key] for key in versions if key in self.members}

    def scope(self, admits: Callable[[SessionInfo], bool]) -> Scope:
        paths = [member.on_path for member in self.members.values() if admits(member.info)]
        threads = np.repeat(np.arange(len(paths)), [len(path) for path in paths] or 0)
        return Scope(self.index, np.concatenate([np.empty(0, np.int64), *paths]), threads)

    def _follow(self, member: Member, replica: Replica) -> None:
        entries = {}
        for node in replica.graph.nodes:
            if node.seq == len(member.slots):
                member.slots.append(self._next_slot)
                self._next_slot += 1
            slot = member.slots[node.seq]
            known = self.nodes.get(slot)
            if node.kind == "message" and not (known and known[1].version == node.version):
                self.nodes[slot] = member, node
                self.index.remove(slot)
                if entry := entry_of(node, replica.graph):
                    entries[slot] = entry
        self.index.put(entries.items())
        if member.vectors_version != replica.info.vectors_version:
            for seq, blob in replica.stored_vectors(member.vectors_version):
                attach(self.index, member.slots[seq], blob)
        path = replica.path()
        member.on_path = np.array(member.slots, np.int64)[path.seqs[path.sizes() > 0]]
        member.corrections = view_from(path).around.corrections
        member.info, member.vectors_version = replica.info, replica.info.vectors_version
        self.members[replica.info.id] = member

    def _drop(self, session: str) -> None:
        for slot in self.members.pop(session).slots:
            self.nodes.pop(slot, None)
            self.index.remove(slot)
