"""Keyed hashes of the messages that must not go upstream, though a client may send them again.

There is a row for each message that is deleted, muted or edited, and for every message of a
deleted session. No row holds any text or name, and only deleting the owner removes the last kind.
"""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Row,
    bindparam,
    delete,
    or_,
    select,
    update,
)

from moorline.graph.node import Node
from moorline.store.database import Database
from moorline.store.digests import is_rewritten
from moorline.store.schema import nodes, sessions, withheld
from moorline.store.vault import Vault
from moorline.text.ends import End, Ends
from moorline.wire import SYSTEM_ROLES, wordings_of

Reason: TypeAlias = Literal["deleted", "changed", "session deleted", "copied"]
"""`copied` is for a message that was withheld when it arrived, because of another session."""
_CHOSEN = ("deleted", "changed")
_VALUES_AT_ONCE = 900
_FEW = 16
_ONE = (withheld.c.session == bindparam("the_session"), withheld.c.seq == bindparam("the_seq"))


@dataclass(frozen=True, slots=True)
class Withheld:
    session: str
    reason: Reason
    firsthand: bool
    digest: bytes
    follows: bytes
    """The digest of the message before it."""
    ends: Ends | None
    """None for a very short text, and for one that was gone before this was noted."""

    @property
    def chosen(self) -> bool:
        """Whether the user picked out this very message."""
        return self.reason in _CHOSEN


def rows_of(node: Node, follows: bytes, reason: Reason, vault: Vault) -> list[dict[str, Any]]:
    """One for each text that a client may paste: what was said, and each call's arguments."""
    texts = [] if node.deleted or is_rewritten(node, vault) else wordings_of(node.message)
    found = [ends for text in texts if (ends := Ends.of(text, vault.digest)).openings]
    row: dict[str, Any] = {"seq": node.seq, "reason": reason, "firsthand": node.firsthand}
    row |= {"digest": node.digest, "follows": follows}
    marks = [(ends.openings[0], ends.closings[0], bytes(ends)) for ends in found]
    return [
        row | {"part": part, "opening": opening, "closing": closing, "ends": ends}
        for part, (opening, closing, ends) in enumerate(marks or [(None, None, None)])
    ]


def rows_of_session(found: Iterable[Node], vault: Vault) -> list[dict[str, Any]]:
    """For a session that is being deleted."""
    turns = [node for node in found if node.kind == "message" and node.role not in SYSTEM_ROLES]
    if not any(node.firsthand for node in turns):  # An imported chat is known by its end.
        turns[-2:] = [replace(node, firsthand=True) for node in turns[-2:]]
    digests = {node.id: node.digest for node in turns}
    return [
        row
        for node in turns
        for row in rows_of(node, digests.get(node.parent or "", b""), "session deleted", vault)
    ]


def save(
    connection: Connection, database: Database, session: str, rows: list[dict[str, Any]]
) -> None:
    """A message that has a row keeps it, since the row was made from its first text."""
    if rows:
        whose = _whose(connection, session) | {"session": session}
        insert = database.upsert(withheld, overwrite=False)
        connection.execute(insert, [row | whose for row in rows])
    if deleted := [row["seq"] for row in rows if row["reason"] == "deleted"]:
        statement = update(withheld).where(*_ONE).values(reason="deleted")
        connection.execute(statement, [{"the_session": session, "the_seq": n} for n in deleted])


def release(connection: Connection, session: str, seqs: Collection[int]) -> None:
    """These messages may be sent again."""
    if seqs:
        named = [{"the_session": session, "the_seq": seq} for seq in seqs]
        connection.execute(delete(withheld).where(*_ONE), named)


def follow_labels(connection: Connection, session: str) -> None:
    """Call this when a session's labels have changed."""
    mine = update(withheld).filter_by(session=session)
    connection.execute(mine.values(**_whose(connection, session)))


def of_owner(owner_label: str) -> ColumnElement[bool]:
    return withheld.c.owner == _hashed(owner_label)


class WithheldMessages:
    """Those of one owner, key and end user, who are given by their labels."""

    def __init__(self, database: Database, owner: str, credential: str, user: str) -> None:
        self._database = database
        self._in_scope = withheld.c.scope == _hashed(owner, credential, user)
        self._of_owner = of_owner(owner)
        self._reach = [self._in_scope]
        if not user:  # Clients that name the end user in a chat often leave it out of a side call.
            self._reach.append(self._of_owner & withheld.c.reason.in_(_CHOSEN))
        self._sessions = (
            sessions.c.owner == owner,
            sessions.c.credential == credential,
            sessions.c.end_user == user,
        )

    def exist(self) -> bool:
        with self._database.read() as connection:
            queries = (select(withheld.c.seq).where(each).limit(1) for each in self._reach)
            return any(connection.execute(query).first() for query in queries)

    def having(self, digests: Collection[bytes], name_label: str = "") -> list[Withheld]:
        """With a name, only those of the sessions that have or had it."""
        named = [withheld.c.name == _hashed(name_label)] if name_label else []
        return self._having(withheld.c.digest, digests, self._in_scope, *named)

    def with_end(self, end: End, marks: Collection[bytes]) -> list[Withheld]:
        return self._having(withheld.c[end], marks, self._of_owner, or_(*self._reach))

    def said_or_chosen(self, digests: Collection[bytes]) -> list[Withheld]:
        """Without the history that deleted sessions only carried, of which there may be much."""
        wanted = withheld.c.reason.in_(_CHOSEN) | (
            withheld.c.firsthand & (withheld.c.reason == "session deleted")
        )
        return self._having(withheld.c.digest, digests, self._in_scope, wanted)

    def of_session(self, session: str) -> list[Withheld]:
        with self._database.read() as connection:
            rows = connection.execute(select(withheld).filter_by(session=session))
            return list(map(_from_row, rows))

    def firsthand_in(self, session: str) -> set[bytes]:
        """The digests of what was said in a session that is still there."""
        query = select(nodes.c.digest).filter_by(session=session, firsthand=True)
        with self._database.read() as connection:
            return set(connection.scalars(query))

    def still_sent(self, digests: Collection[bytes], besides: str = "") -> set[bytes]:
        """Those that a session, other than `besides`, holds and does not withhold."""
        # Correlated, so that SQLite starts from the hash and not from the caller's sessions.
        mine = select(sessions.c.id).where(sessions.c.id == nodes.c.session, *self._sessions)
        held = select(withheld.c.seq).filter_by(session=nodes.c.session, seq=nodes.c.seq)
        query = select(nodes.c.seq).where(nodes.c.digest == bindparam("digest"))
        query = query.where(nodes.c.session != besides, mine.exists(), ~held.exists()).limit(1)
        with self._database.read() as connection:
            if len(digests) > _FEW:  # Most are of no message at all.
                stored = select(nodes.c.digest).distinct()
                digests = [
                    d
                    for some in _batches(digests)
                    for d in connection.scalars(stored.where(nodes.c.digest.in_(some)))
                ]
            return {d for d in digests if connection.execute(query, {"digest": d}).first()}

    def without_common(self, rows: list[Withheld]) -> list[Withheld]:
        """A turn of a deleted session that other sessions hold too is no secret of that one."""
        common = self.still_sent({row.digest for row in rows if not row.chosen})
        return [row for row in rows if row.chosen or row.digest not in common]

    def _having(
        self, column: Column[Any], values: Collection[bytes], *conditions: ColumnElement[bool]
    ) -> list[Withheld]:
        query = select(withheld).where(*conditions)
        with self._database.read() as connection:
            return [
                _from_row(row)
                for batch in _batches(values)
                for row in connection.execute(query.where(column.in_(batch)))
            ]


def _batches(values: Collection[bytes]) -> list[list[bytes]]:
    listed = list(values)
    return [listed[at : at + _VALUES_AT_ONCE] for at in range(0, len(listed), _VALUES_AT_ONCE)]


def _from_row(row: Row[Any]) -> Withheld:
    ends = Ends.from_bytes(row.ends) if row.ends else None
    return Withheld(row.session, row.reason, row.firsthand, row.digest, row.follows, ends)


def _whose(connection: Connection, session: str) -> dict[str, Any]:
    row = connection.execute(select(sessions).filter_by(id=session)).one()
    return {
        "owner": _hashed(row.owner),
        "scope": _hashed(row.owner, row.credential, row.end_user),
        "name": _hashed(row.name),
    }


def _hashed(*labels: str) -> bytes:
    # Not keyed: a store that has lost its key must still know that it has something to withhold.
    return hashlib.sha256("\0".join(labels).encode()).digest()[:16]
