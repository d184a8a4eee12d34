"""The knowledge bases that a session names."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches

import numpy as np

from moorline.assemble.inputs import Found
from moorline.errors import NotFoundError
from moorline.graph.graph import Seqs
from moorline.graph.node import Node
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Detail, Problem
from moorline.recall import Hit, Query, Scope
from moorline.store.catalog import SessionInfo
from moorline.store.replica import Replica
from moorline.store.replicas import Replicas
from moorline.store.store import Store


class UnknownKnowledgeError(NotFoundError):
    """A prompt made without the knowledge base would pass for one that found nothing in it."""


class KnowledgeSource:
    """A knowledge base that is held in memory. Its lock is taken after any session's."""

    def __init__(self, replica: Replica) -> None:
        self.replica, self.id = replica, replica.info.id
        self.has_misfits = False

    @contextmanager
    def candidates(self, query: Query) -> Iterator[Scope]:
        with self.replica.read():
            index = self.replica.index()
            self.has_misfits = bool(index.misfits)
            yield Scope(index, self._unmuted())

    def found(self, hit: Hit) -> Found:
        return Found(self.replica.graph.nodes[hit.slot], hit, self.id)

    def documents(self, *, pinned: bool = False) -> list[tuple[Node, str]]:
        """Each with this base's id."""
        with self.replica.read():
            graph = self.replica.graph
            seqs = graph.pinned if pinned else self._unmuted().tolist()
            return [(node, self.id) for node in graph.select(seqs)]

    def _unmuted(self) -> Seqs:
        # A knowledge base holds only material, and what is muted or deleted has no size.
        return np.flatnonzero(np.frombuffer(self.replica.graph.sizes, np.int64))


def find_knowledge(store: Store, reader: SessionInfo, name: str) -> SessionInfo | None:
    return store.catalog(reader.owner).find(name, credential=reader.credential, kind="knowledge")


def is_any_missing(store: Store, reader: SessionInfo, names: Iterable[str]) -> bool:
    return not all(find_knowledge(store, reader, name) for name in names)


def require_knowledge(store: Store, reader: SessionInfo, names: Iterable[str]) -> None:
    for name in names:
        if not find_knowledge(store, reader, name):
            raise UnknownKnowledgeError(
                Problem.NO_SUCH_KNOWLEDGE(name=name, advice=_advice(store, reader, name))
            )


def note_deleted_knowledge(replicas: Replicas, base: SessionInfo) -> None:
    """Sessions that named it before it was made have made no typo after all."""
    store = replicas.services.store
    for info in store.catalog(base.owner).page():
        if info.progress.awaits_knowledge and base.name in info.knowledge:
            others = (name for name in info.knowledge if name != base.name)
            awaited = is_any_missing(store, info, others)
            with suppress(NotFoundError), replicas.passing(info).edit() as editor:
                editor.note_progress(awaits_knowledge=awaited)


def _advice(store: Store, reader: SessionInfo, name: str) -> Phrase:
    if reader.credential:
        return Detail.KNOWLEDGE_NEEDS_TOKEN()
    known = [base.name for base in store.catalog(reader.owner).page("knowledge")]
    if alike := get_close_matches(name, known, n=1):
        return Detail.DID_YOU_MEAN(name=alike[0])
    return Detail.ADD_DOCUMENTS_FIRST()
