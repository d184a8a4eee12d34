"""One session in memory. Every use first catches up with what other processes have written."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar, cast

from moorline.embed.caching import CachingEmbedder
from moorline.errors import InvalidInputError, StoreError
from moorline.graph.analysis import Analyser
from moorline.graph.graph import Graph, Path
from moorline.graph.node import ROOT, Node
from moorline.recall import Entry, Index
from moorline.store import jobs
from moorline.store.catalog import SessionInfo
from moorline.store.database import READER_WAIT_SECONDS
from moorline.store.editor import Editor
from moorline.store.masking import Secrets
from moorline.store.records import Records
from moorline.store.store import Store
from moorline.wire import SYSTEM_ROLES

log = logging.getLogger("moorline")

_NODE_BYTES, _BYTES_PER_TOKEN = 1200, 10
_Cache = TypeVar("_Cache")


@dataclass(slots=True)
class Services:
    """What all of an engine's replicas share."""

    store: Store
    analyse: Analyser
    embedder: CachingEmbedder | None
    on_work: Callable[[], None] = lambda: None
    on_erase: Callable[[], None] = lambda: None
    turn_holders: dict[str, object] = field(default_factory=dict)
    """By session, the thread or task that is in the middle of its turn."""

    @property
    def vector_model(self) -> str:
        """What stored vectors are filed under. Empty while the embedder's model is unknown."""
        space = self.embedder and self.embedder.space.name_for_reading()
        # Vectors are made for passages, and the tokenizer decides where those end.
        return f"{space} {self.analyse.name}" if space else ""


def entry_of(node: Node, graph: Graph) -> Entry | None:
    """What recall knows of a node. A memory with sources is recalled through those."""
    if node.deleted or not node.passages or (role := node.role) in SYSTEM_ROLES:
        return None
    if node.kind == "memory" and (
        node.metadata["type"] != "fact" or graph.edges_from(node.id, "derived_from")
    ):
        return None
    role = "user" if node.kind == "memory" else role
    return Entry(node.content, node.passages, role, node.name, node.at, node.kind == "doc")


def attach(index: Index, slot: int, blob: bytes) -> None:
    """An entry whose vectors do not fit is still found by its words."""
    try:
        index.attach(slot, blob)
    except InvalidInputError as error:
        # A node that shows placeholders may be cut into other passages than it was embedded with.
        if index.misfits == 1:
            log.warning("Recall has words alone for some passages. %s", error)


class Replica:
    """Use `graph`, `info` and `index()` inside `read()` or `edit()`, which hold its lock."""

    def __init__(self, services: Services, info: SessionInfo) -> None:
        """A session whose `info.version` is zero is stored by its first edit."""
        self.services = services
        self.info = info
        self.lock = threading.RLock()
        self.known = Secrets()
        self.needed_vector = False
        """Whether its last prompt needed the question's vector, as the next then will."""
        self._editing = False
        self._forget()

    def _forget(self) -> None:
        self.graph = Graph()
        self.forget_derived()
        self._version = self._rewrites = self._node_bytes = 0
        self._forget_index()

    def _forget_index(self) -> None:
        self._index: Index | None = None
        self._vectors_version = 0
        self._unstored_vectors: dict[int, None] = {}

    @property
    def nbytes(self) -> int:
        index = self._index
        return self._node_bytes + self.known.nbytes + (index.nbytes if index else 0)

    def draws_on(self, session: str) -> bool:
        return session == self.info.id

    def derived(self, kind: type[_Cache]) -> _Cache:
        """This replica's one cache of a kind, made afresh after any edit, mute or deletion."""
        caches = self._caches
        if kind not in caches:
            caches[kind] = kind()
        return cast(_Cache, caches[kind])

    def forget_derived(self) -> None:
        self._caches: dict[type, object] = {}

    @contextmanager
    def read(self) -> Iterator[Self]:
        with self.lock:
            if self.info.version and not self._editing:
                with self.services.store.reading(self.info.id, self.known) as records:
                    self._catch_up(records, records.version())
            yield self

    @contextmanager
    def edit(self) -> Iterator[Editor]:
        """One transaction. If the block raises, nothing has changed."""
        with self.lock:
            if self.info.version and not self._version:
                with self.read():  # The first load is slow, and must not keep other writers out.
                    pass
            editor, before = None, self.info
            self._editing = True
            try:
                with self.services.store.writing(before.id, self.known) as records:
                    version = records.lock(None if before.version else before)
                    self._catch_up(records, version - 1)
                    info = replace(self.info, version=version)
                    editor = Editor(records, self.graph, info, self.services.analyse)
                    yield editor
                    editor.flush()
            except BaseException:
                self.info = self.info if before.version else before
                if not before.version or (editor and editor.touched):
                    self._forget()
                raise
            finally:
                self._editing = False
            self.info, self._version = editor.info, version
            self._absorb(self.graph.select(editor.written))
        if editor.erased:
            self.services.on_erase()
        if editor.wants_work:
            self.services.on_work()

    def expect(self, question: Node) -> None:
        """Have a question embedded while the rest of its prompt is being prepared."""
        if self.needed_vector and self.services.embedder and question.content:
            self.services.embedder.expect(question.content)

    def version(self) -> int:
        with self.read():
            return self._version

    def changed_since(self, version: int) -> list[Node]:
        """The nodes added, edited, marked or deleted after a version, in order of arrival."""
        if not self.info.restored < version <= self._version:
            return list(self.graph.nodes)
        with self.services.store.reading(self.info.id) as records:
            seqs = records.changed(version)
        return self.graph.select(seq for seq in seqs if seq < len(self.graph.nodes))

    def path(self, focus: str | None = None) -> Path:
        """The path to a message, by default the newest. Other nodes have no ancestors."""
        if focus == ROOT or (focus and self.graph[focus].kind != "message"):
            return self.graph.path(None)
        return self.graph.path(focus or self.info.head)

    def index(self) -> Index:
        """Slots are the nodes' `seq`. It is built on first use, and kept only once it is whole."""
        index = self._index
        if index is None:
            self._forget_index()
            self._index_nodes(index := Index(), self.graph.nodes)
        if self._vectors_version != self.info.vectors_version:
            for seq, blob in self.stored_vectors(self._vectors_version):
                attach(index, seq, blob)
                self._unstored_vectors.pop(seq, None)
        if self._index is None and self._unstored_vectors:
            self._ask_for_vectors()
        self._index, self._vectors_version = index, self.info.vectors_version
        return index

    def stored_vectors(self, since: int) -> Sequence[tuple[int, bytes]]:
        with self.services.store.reading(self.info.id) as records:
            return records.vectors(self.services.vector_model, since, self.info.vectors_version)

    def has_vectors(self, seq: int) -> bool:
        return seq not in self._unstored_vectors

    def awaiting_vectors(self) -> Iterator[Node]:
        """Indexed nodes with no vectors in the store, newest first."""
        self.index()
        return (self.graph.nodes[seq] for seq in reversed(self._unstored_vectors))

    def _ask_for_vectors(self) -> None:
        """A job that ran on a broken index may have ended with vectors still missing."""
        store, session = self.services.store, self.info.id
        if self._editing or not self.services.embedder or store.jobs.pending(1, session):
            return
        try:
            with store.database.write_within(READER_WAIT_SECONDS) as connection:
                jobs.request(connection, session)
        except StoreError as error:
            log.warning("Recall has words alone for some passages: %s", error)
        self.services.on_work()

    def _catch_up(self, records: Records, version: int) -> None:
        if version == self._version:
            return
        try:
            self._read_changes(records, version)
        except BaseException:
            # A second try would take the nodes that are in the graph already for indexed ones.
            self._forget()
            raise

    def _read_changes(self, records: Records, version: int) -> None:
        changes, analyse = records.changes(self._version), self.services.analyse
        if 0 < self._version < changes.info.restored:
            self._forget()
            changes = records.changes(0)
        known, rewritten = self.graph.nodes, []
        for node, tokenizer in changes.nodes:
            if tokenizer != analyse.name and not node.deleted:
                node = analyse(node)
            if node.seq >= len(known) or known[node.seq].version != node.version:
                rewritten.append(node)
            self.graph.put(node)
        for edge in changes.removed_edges:
            self.graph.disconnect(edge)
        for edge in changes.edges:
            self.graph.connect(edge)
        self.info, self._version = replace(changes.info, version=version), version
        self._absorb(rewritten)

    def _absorb(self, rewritten: Sequence[Node]) -> None:
        if self._rewrites != self.graph.rewrites:
            self._rewrites = self.graph.rewrites
            self.forget_derived()
        self._node_bytes += sum(_NODE_BYTES + _BYTES_PER_TOKEN * node.tokens for node in rewritten)
        if self._index is None:
            return
        try:
            for node in rewritten:
                self._index.remove(node.seq)
                self._unstored_vectors.pop(node.seq, None)
            self._index_nodes(self._index, rewritten)
        except BaseException as error:
            self._forget_index()
            if not isinstance(error, Exception):
                raise
            # The nodes are stored, so their write has not failed. The next search builds the
            # index afresh, and raises if that fails too.
            log.warning("An index failed with %s, and will be built again.", type(error).__name__)

    def _index_nodes(self, index: Index, nodes: Iterable[Node]) -> None:
        entries = {node.seq: entry for node in nodes if (entry := entry_of(node, self.graph))}
        index.put(entries.items())
        self._unstored_vectors |= {seq: None for seq in entries if not self.graph.nodes[seq].locked}
