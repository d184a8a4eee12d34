"""Changes to one session, which reach the store together or not at all."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from moorline.errors import ConflictError, InvalidInputError, StoreError
from moorline.graph.analysis import Analyser
from moorline.graph.graph import Graph
from moorline.graph.node import LINKS, Edge, Node, Relation, Shift
from moorline.graph.times import now
from moorline.phrases.problems import Problem
from moorline.store import erasures, jobs, receipts, withheld
from moorline.store.catalog import Catalog, SessionInfo
from moorline.store.digests import chained, digest_of, is_altered
from moorline.store.records import Records
from moorline.store.schema import outcomes, revisions, vectors
from moorline.wire import SYSTEM_ROLES, roleless, said


class Editor:
    """Each change shows in `graph` and `info` at once, and is stored when the edit ends."""

    def __init__(self, records: Records, graph: Graph, info: SessionInfo, analyse: Analyser):
        self.records = records
        self.graph = graph
        self.info = self._stored_info = info
        self.written: set[int] = set()
        """The nodes whose text is new, changed or gone."""
        self.erased = False
        self.wants_work = False
        self._analyse = analyse
        self._marked: set[int] = set()
        self._nodes_before = len(graph.nodes)
        self._steered: dict[int, Node] = {}
        """Messages whose text or state this edit changes, as they were before it."""
        self._edges: dict[tuple[str, str, Relation], tuple[Edge, bool]] = {}

    @property
    def touched(self) -> bool:
        return bool(self.written or self._marked or self._edges)

    def update(self, **fields: Any) -> None:
        """Change fields of the session's own row."""
        self.info = replace(self.info, **fields)

    def wake(self) -> None:
        self.update(archived=False, active=time.time())

    def note_progress(self, **fields: Any) -> None:
        self.update(progress=replace(self.info.progress, **fields))

    def add(self, node: Node) -> Node:
        """Store a new node. Analysing it beforehand keeps that work out of the transaction."""
        if node.id in self.graph:
            raise ConflictError(Problem.NODE_EXISTS(id=node.id))
        if self.info.kind == "knowledge" and not node.is_material:
            raise InvalidInputError(Problem.DOCUMENTS_ONLY())
        moment = time.time()
        fields: dict[str, Any] = {"created": node.created or moment, "updated": moment}
        if node.kind == "message":
            fields |= self._arrival(node, moment)
        if not node.tokens and not node.deleted:
            node = self._analyse(node)
        node = replace(node, seq=len(self.graph.nodes), **fields)
        if node.version > 1 or not node.sendable:
            self._steer(node)
        return self._write(node)

    def remember(
        self,
        text: str,
        metadata: Mapping[str, Any],
        *,
        sources: Sequence[Node] = (),
        supersedes: Iterable[str] = (),
        at: datetime | None = None,
    ) -> Node:
        """Add a memory, dated like its latest source."""
        at = at or max((source.at for source in sources), default=now())
        node = self.add(Node(kind="memory", message=roleless(text), at=at, metadata=metadata))
        for source in sources:
            self.link(node.id, source.id, "derived_from")
        for older in supersedes:
            self.link(node.id, older, "supersedes")
        return node

    def revise(self, node_id: str, **text: Any) -> Node:
        """Change a node's message, title, tags, source or metadata. This revives a deleted one."""
        old = self.graph[node_id]
        if old.locked:
            raise StoreError(Problem.KEY_NEEDED_FOR_NODE(cause=self.records.vault.problem))
        new = replace(old, **text, deleted=False, version=old.version + 1, updated=time.time())
        if "passages" not in text:
            new = self._analyse(new)
        if not old.deleted and (new.message, new.title) != (old.message, old.title):
            self.records.save_revision(old)
        if old.deleted:
            self._read_again([old])
        elif new.message != old.message and old.kind != "memory":
            self._outdate([old])
            self._erase(self._drawn_from([old]))
            self._read_again([old])
        self.records.erase([old.seq], vectors)
        self._steer(old)
        return self._write(new)

    def mark(self, node_id: str, **marks: Any) -> Node:
        """Change a node's state, position, shift, cut or staleness."""
        if "state" in marks:
            self._steer(self.graph[node_id])
        node = replace(self.graph[node_id], **marks, updated=time.time())
        self.graph.put(node)
        self._marked.add(node.seq)
        return node

    def link(
        self, source: str, target: str, relation: Relation, at: datetime | None = None
    ) -> Edge:
        edge = Edge(self.graph[source].id, self.graph[target].id, relation, at or now())
        self.graph.connect(edge)
        self._edges[edge.key] = edge, True
        return edge

    def unlink(self, edge: Edge) -> None:
        self.graph.disconnect(edge)
        self._edges[edge.key] = edge, False

    def delete(self, node_ids: Iterable[str]) -> None:
        """Leave tombstones of these nodes, and of the memories drawn from them."""
        named = [node for node in map(self.graph.__getitem__, node_ids) if not node.deleted]
        if not named:
            return
        self._outdate(named)
        self._erase(self._drawn_from(named), named)
        receipts.forget(self.records, [node.seq for node in named])
        catalog = Catalog(self.records.database, self.records.vault, self.info.owner)
        catalog.forget_captures(self.records.connection)
        erasures.note(self.records.connection)
        self.erased = True

    def flush(self) -> None:
        records, version, select = self.records, self.info.version, self.graph.select
        records.save_nodes(select(self.written), self._analyse.name, version)
        records.save_states(select(self._marked - self.written), version)
        records.save_edges(self._edges.values(), version)
        self._save_withheld()
        if self.info != self._stored_info:
            records.save_info(self._stored_info, self.info)
        if self.wants_work:
            jobs.request(records.connection, records.session)

    def _arrival(self, node: Node, moment: float) -> dict[str, Any]:
        """Make a message the newest, and return the fields that follow from its place."""
        parent = self.graph[node.parent] if node.parent else None
        if parent and parent.kind != "message":
            raise InvalidInputError(f"a message's parent must be a message, not a {parent.kind}")
        vault, chain = self.records.vault, parent.chain if parent else b""
        digest = node.digest or digest_of(node.message, vault)
        chain = node.chain or (
            chain if node.role in SYSTEM_ROLES else chained(chain, digest, vault)
        )
        fields: dict[str, Any] = {"digest": digest, "chain": chain}
        fields["firsthand"] = node.firsthand or bool(node.cut)
        wish = self.info.next_topic
        if wish and wish.after == node.parent:
            if node.role == "user" and not node.shift:
                fields["shift"] = Shift(wish.topic or node.id, chosen=True)
            wish = None if node.role == "user" else replace(wish, after=node.id)
        self.update(head=node.id, active=moment, archived=False, next_topic=wish)
        return fields

    def _write(self, node: Node) -> Node:
        self.graph.put(node)
        self.written.add(node.seq)
        self.wants_work |= node.kind != "memory" or "quote" not in node.metadata
        return node

    def _steer(self, node: Node) -> None:
        if node.kind == "message" and node.role not in SYSTEM_ROLES:
            self._steered.setdefault(node.seq, node)

    def _save_withheld(self) -> None:
        records, rows, released = self.records, [], []
        for seq, before in self._steered.items():
            if is_altered(node := self.graph.nodes[seq], records.vault):
                follows = self.graph[node.parent].digest if node.parent else b""
                reason: withheld.Reason = "deleted" if node.deleted else "changed"
                reason = "copied" if seq >= self._nodes_before else reason
                rows += withheld.rows_of(before, follows, reason, records.vault)
            else:
                released.append(seq)
        withheld.save(records.connection, records.database, records.session, rows)
        withheld.release(records.connection, records.session, released)

    def _drawn_from(self, sources: Iterable[Node]) -> list[Node]:
        edges = (edge for node in sources for edge in self.graph.edges_to(node.id, "derived_from"))
        return [node for edge in edges if not (node := self.graph[edge.source]).deleted]

    def _outdate(self, nodes: Sequence[Node]) -> None:
        seqs = [node.seq for node in (*nodes, *self._drawn_from(nodes))]
        for reply in self.graph.select(receipts.replies_given(self.records, seqs)):
            self.mark(reply.id, stale=True)

    def _read_again(self, nodes: Iterable[Node]) -> None:
        seqs = {node.seq for node in nodes if node.kind == "message"}
        if seqs:
            self.note_progress(edited=sorted(seqs.union(self.info.progress.edited)))

    def _erase(self, drawn: Sequence[Node], named: Sequence[Node] = ()) -> None:
        graph, nodes = self.graph, [*named, *drawn]
        for node in {node.id: graph[node.id] for node in nodes}.values():
            for edge in graph.edges_from(node.id, *LINKS) + graph.edges_to(node.id, *LINKS):
                self.unlink(edge)
            self._steer(node)
            self._write(_tombstone(node))
        witnesses = [e.target for node in drawn for e in graph.edges_from(node.id, "derived_from")]
        # A memory that had other sources may still be borne out by them.
        self._read_again(graph[source] for source in witnesses if not graph[source].deleted)
        self.records.erase([node.seq for node in nodes], vectors, revisions, outcomes)


def _tombstone(node: Node) -> Node:
    kept = ("id", "kind", "at", "parent", "position", "shift", "seq", "created", "digest", "chain")
    return Node(
        **{name: getattr(node, name) for name in kept},
        message=said(node.role) if node.kind == "message" else {},
        firsthand=node.firsthand,
        deleted=True,
        version=node.version + 1,
        updated=time.time(),
    )
