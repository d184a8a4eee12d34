"""One index over the sessions of a project, so that they can recall each other's turns."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moorline.assemble.inputs import Found
from moorline.errors import NotFoundError
from moorline.graph.graph import Seqs
from moorline.graph.memories import Memory
from moorline.graph.node import Node
from moorline.graph.visibility import view_from
from moorline.recall import Entry, Hit, Index, Query, Scope
from moorline.store.catalog import SessionInfo
from moorline.store.replica import Replica, attach, entry_of
from moorline.store.replicas import Replicas

_SESSIONS_AT_ONCE = 200


@dataclass(slots=True)
class Member:
    info: SessionInfo
    slots: list[int] = field(default_factory=list)
    """For each of the session's nodes, by `seq`."""
    on_path: Seqs = field(default_factory=lambda: np.empty(0, np.int64))
    corrections: dict[str, list[Memory]] = field(default_factory=dict)
    vectors_version: int = 0


@dataclass(slots=True)
class _Arrivals:
    """What several sessions add to the index, which takes it far faster in one piece."""

    entries: dict[int, Entry] = field(default_factory=dict)
    vectors: list[tuple[int, bytes]] = field(default_factory=list)


class _Paths(NamedTuple):
    """The members' paths end to end. `threads` points into `sessions`."""

    slots: Seqs
    threads: Seqs
    sessions: NDArray[np.str_]


class Project:
    """Its lock is taken before any session's."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._forget()

    def _forget(self) -> None:
        self.index = Index()
        self.members: dict[str, Member] = {}
        self.nodes: dict[int, tuple[Member, Node]] = {}
        self.state = object()
        """Another object whenever a member has changed."""
        self._paths: _Paths | None = None
        self._next_slot = 0

    @property
    def nbytes(self) -> int:
        return 2 * self.index.nbytes

    def draws_on(self, session: str) -> bool:
        return session in self.members

    def catch_up(
        self, versions: Mapping[str, int], asker: str, replica: Callable[[str], Replica]
    ) -> None:
        """Follow the sessions in `versions`. The asker's own turns can wait until another asks."""
        try:
            self._catch_up(versions, asker, replica)
        except BaseException:
            # Members would pass for up to date, with turns that never reached the index.
            self._forget()
            raise

    def _catch_up(
        self, versions: Mapping[str, int], asker: str, replica: Callable[[str], Replica]
    ) -> None:
        for gone in self.members.keys() - versions.keys():
            self._drop(gone)
        behind = [
            session
            for session, version in versions.items()
            if session != asker
            and not ((member := self.members.get(session)) and member.info.version >= version)
        ]
        if not behind:
            return
        self._changed()
        for start in range(0, len(behind), _SESSIONS_AT_ONCE):
            arrivals = _Arrivals()
            for session in behind[start : start + _SESSIONS_AT_ONCE]:
                with ExitStack() as lock:
                    try:
                        current = lock.enter_context(replica(session).read())
                    except NotFoundError:  # It was deleted after `versions` was read.
                        self._drop(session)
                    else:
                        self._follow(current, arrivals)
            self.index.put(arrivals.entries.items())
            for slot, blob in arrivals.vectors:
                attach(self.index, slot, blob)
        self.members = {key: self.members[key] for key in versions if key in self.members}

    def scope(self, asker: str) -> Scope:
        """The current paths of the other sessions."""
        if not self._paths:
            members = self.members.values()
            lengths = [len(member.on_path) for member in members]
            self._paths = _Paths(
                np.concatenate([np.empty(0, np.int64), *(member.on_path for member in members)]),
                np.repeat(np.arange(len(members)), lengths or 0),
                np.array(list(self.members), np.str_),
            )
        slots, threads, sessions = self._paths
        admitted = (sessions != asker)[threads]
        return Scope(self.index, slots[admitted], threads[admitted])

    def _follow(self, replica: Replica, arrivals: _Arrivals) -> None:
        info, member = replica.info, self.members.get(replica.info.id)
        if member and member.info.restored != info.restored:
            self._drop(info.id)
        member = self.members.get(info.id) or Member(info)
        stale_vectors = member.vectors_version != info.vectors_version
        vectors = replica.stored_vectors(member.vectors_version) if stale_vectors else ()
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
                    arrivals.entries[slot] = entry
        arrivals.vectors += [(member.slots[seq], blob) for seq, blob in vectors]
        path = replica.path()
        member.on_path = np.array(member.slots, np.int64)[path.seqs[path.sizes() > 0]]
        member.corrections = view_from(path).around.corrections
        member.info, member.vectors_version = info, info.vectors_version
        self.members[info.id] = member

    def _changed(self) -> None:
        self.state, self._paths = object(), None

    def _drop(self, session: str) -> None:
        self._changed()
        member = self.members.pop(session, None)
        for slot in member.slots if member else ():
            self.nodes.pop(slot, None)
            self.index.remove(slot)


@dataclass(frozen=True, slots=True)
class ProjectSource:
    """A project's other sessions. Get one from `locked_project`."""

    project: Project
    asker: str

    @contextmanager
    def candidates(self, query: Query) -> Iterator[Scope]:
        yield self.project.scope(self.asker)

    def found(self, hit: Hit) -> Found:
        member, node = self.project.nodes[hit.slot]
        return Found(node, hit, member.info.id, member.corrections.get(node.id, ()))

    @property
    def has_misfits(self) -> bool:
        return bool(self.project.index.misfits)


def project_of(replicas: Replicas, info: SessionInfo) -> Project:
    return replicas.hold((info.owner, info.credential, info.user, info.project), Project)


@contextmanager
def locked_project(replicas: Replicas, info: SessionInfo) -> Iterator[ProjectSource | None]:
    """A session's project, up to date; None if it has no other session."""
    project = project_of(replicas, info)
    with project.lock:
        versions = replicas.services.store.catalog(info.owner).versions(project_of=info)
        # A replica needs only its id to begin with: it reads the rest when it is first used.
        project.catch_up(versions, info.id, lambda id: replicas.passing(replace(info, id=id)))
        yield ProjectSource(project, info.id) if versions.keys() - {info.id} else None
