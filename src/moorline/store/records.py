"""Reads and writes the rows of one session, on a connection that the caller holds."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar

from sqlalchemy import BigInteger, Connection, Table, Text, bindparam, delete, select, update

from moorline.errors import NotFoundError, StoreError
from moorline.graph.node import Edge, Node
from moorline.phrases.problems import Problem
from moorline.store import codec
from moorline.store.catalog import (
    SessionInfo,
    info_from,
    insert_session,
    same_text,
    state_columns,
    text_columns,
)
from moorline.store.database import Database
from moorline.store.keys import check_key
from moorline.store.masking import Secrets
from moorline.store.schema import edges, nodes, revisions, sessions, vectors
from moorline.store.vault import Vault, encode

_Found = TypeVar("_Found")

_SESSION, _SINCE = bindparam("the_session", type_=Text), bindparam("since", type_=BigInteger)
_VERSION = select(sessions.c.version).where(sessions.c.id == _SESSION)
_INFO = select(sessions).where(sessions.c.id == _SESSION)
_SAVE_INFO = update(sessions).where(sessions.c.id == _SESSION)
_LOCK = _SAVE_INFO.values(version=sessions.c.version + 1).returning(sessions.c.version)
_ROWS_AT_ONCE = 100
_ALL_NODES = codec.SELECT_NODES.where(nodes.c.session == _SESSION)
_NEW_NODES = _ALL_NODES.where(nodes.c.changed > _SINCE)
_NEW_EDGES = select(edges).where(edges.c.session == _SESSION, edges.c.changed > _SINCE)
_ONE_NODE = (nodes.c.session == _SESSION, nodes.c.seq == bindparam("the_seq"))
_SAVE_STATE = update(nodes).where(*_ONE_NODE)


@dataclass(frozen=True, slots=True)
class Changes:
    """What happened to a session after some version."""

    info: SessionInfo
    nodes: list[tuple[Node, str]]
    """In order of arrival, each with the name of the tokenizer that measured it."""
    edges: list[Edge]
    removed_edges: list[Edge]


@dataclass(frozen=True, slots=True)
class Records:
    database: Database
    vault: Vault
    connection: Connection
    session: str
    known: Secrets
    """The sensitive values met in this session, whose echoes are sealed too."""

    def version(self) -> int:
        return int(self._found(self.connection.scalar(_VERSION, {"the_session": self.session})))

    def hold(self) -> None:
        """Keep the session from being deleted until the commit, without changing it."""
        query = _VERSION.with_for_update(read=True, key_share=True)
        self._found(self.connection.scalar(query, {"the_session": self.session}))

    def lock(self, unstored: SessionInfo | None = None) -> int:
        """Take the session's next version, which keeps other writers out until the commit."""
        if unstored:
            insert_session(self.connection, self.database, self.vault, unstored, self.known)
        return int(self._found(self.connection.scalar(_LOCK, {"the_session": self.session})))

    def changes(self, since: int) -> Changes:
        if not since:
            check_key(self.connection, self.vault)
        scope = {"the_session": self.session, "since": since}
        info = info_from(self._found(self.connection.execute(_INFO, scope).first()), self.vault)
        changes = Changes(info, [], [], [])
        # Rows that are all held at once would outlive young collections, and set off full ones.
        result = self.connection.execute(_NEW_NODES if since else _ALL_NODES, scope)
        for rows in result.partitions(_ROWS_AT_ONCE):
            changes.nodes.extend(codec.node_from(row, self.vault, self.known) for row in rows)
        changes.nodes.sort(key=lambda read: read[0].seq)
        # Sorted, so that a graph is the same whichever database it was read from.
        for row in sorted(self.connection.execute(_NEW_EDGES, scope), key=lambda r: (r.at, *r)):
            edge = Edge(row.source, row.target, row.relation, datetime.fromisoformat(row.at))
            (changes.removed_edges if row.removed else changes.edges).append(edge)
        return changes

    def changed(self, since: int) -> Sequence[int]:
        """The nodes that were written after a version."""
        query = select(nodes.c.seq).filter_by(session=self.session)
        return self.connection.scalars(query.where(nodes.c.changed > since)).all()

    def texts(self) -> Iterator[str]:
        """Each node's text and search terms as JSON, for a quick look without loading it."""
        query = select(nodes.c.body, nodes.c.sealed).filter_by(session=self.session)
        for body, sealed in self.connection.execute(query).all():
            whole = encode(self.vault.unseal(body, sealed)[0]) if sealed else body
            yield whole.decode(errors="surrogatepass")

    def vectors(self, model: str, since: int, until: int) -> Sequence[tuple[int, bytes]]:
        query = select(vectors.c.seq, vectors.c.data).filter_by(session=self.session, model=model)
        query = query.where(vectors.c.changed > since, vectors.c.changed <= until)
        return [(seq, data) for seq, data in self.connection.execute(query)]

    def node(self, seq: int) -> Node | None:
        query = _ALL_NODES.where(nodes.c.seq == seq)
        row = self.connection.execute(query, {"the_session": self.session}).first()
        return codec.node_from(row, self.vault)[0] if row else None

    def as_of(self, node: Node, version: int) -> Node:
        """A node as it read at an earlier version."""
        query = select(revisions.c.body, revisions.c.sealed).where(revisions.c.version >= version)
        query = query.filter_by(session=self.session, seq=node.seq).order_by(revisions.c.version)
        row = self.connection.execute(query.limit(1)).first()
        return replace(node, version=version, **self.vault.unseal(*row)[0]) if row else node

    def save_info(self, before: SessionInfo, info: SessionInfo) -> None:
        row = state_columns(info) | {"the_session": self.session}
        if not same_text(before, info):
            if before.locked:
                raise StoreError(Problem.KEY_NEEDED_FOR_SESSION(cause=self.vault.problem))
            row |= text_columns(info, self.vault, self.known)
        self.connection.execute(_SAVE_INFO, row)

    def save_nodes(self, written: Iterable[Node], tokenizer: str, version: int) -> None:
        rows = (codec.whole_row(node, self.vault, tokenizer, self.known) for node in written)
        self._upsert(nodes, rows, version)

    def save_states(self, marked: Iterable[Node], version: int) -> None:
        """Save nodes whose text is as it was, leaving what is sealed untouched."""
        scope = {"the_session": self.session, "changed": version}
        if rows := [codec.state_row(node) | scope | {"the_seq": node.seq} for node in marked]:
            self.connection.execute(_SAVE_STATE, rows)

    def save_edges(self, changed: Iterable[tuple[Edge, bool]], version: int) -> None:
        """Each edge comes with whether it is now present."""
        rows = (
            {
                "source": edge.source,
                "target": edge.target,
                "relation": edge.relation,
                "at": edge.at.isoformat(),
                "removed": not present,
            }
            for edge, present in changed
        )
        self._upsert(edges, rows, version)

    def save_vectors(self, model: str, data: dict[int, bytes], version: int) -> None:
        rows = ({"seq": seq, "model": model, "data": blob} for seq, blob in data.items())
        self._upsert(vectors, rows, version)

    def save_revision(self, node: Node) -> None:
        text = {name: getattr(node, name) for name in ("message", "title", "metadata")}
        stored = self.vault.seal(text, known=self.known)._asdict()
        row = {"session": self.session, "seq": node.seq, "version": node.version, **stored}
        self.connection.execute(self.database.upsert(revisions), row)

    def erase(self, seqs: Collection[int], *tables: Table) -> None:
        for table in tables if seqs else ():
            one = delete(table).filter_by(session=self.session, seq=bindparam("the_seq"))
            self.connection.execute(one, [{"the_seq": seq} for seq in seqs])

    def _upsert(self, table: Table, rows: Iterable[dict[str, Any]], version: int) -> None:
        scope = {"session": self.session, "changed": version}
        if listed := [row | scope for row in rows]:
            self.connection.execute(self.database.upsert(table), listed)

    def _found(self, row: _Found | None) -> _Found:
        if row is None:
            raise NotFoundError(Problem.SESSION_DELETED())
        return row
