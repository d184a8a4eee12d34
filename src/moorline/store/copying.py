"""Copies one store's rows into another, whichever database each is in. Nothing is unsealed."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, select, update

from moorline.store import erasures
from moorline.store.schema import metadata, nodes, sessions

_ROWS_AT_ONCE = 500
# These describe the processes and the files of one database, and mean nothing in another.
_LOCAL = ("leases", "erasures")
_TABLES = [table for table in metadata.sorted_tables if table.name not in _LOCAL]


@dataclass(frozen=True, slots=True)
class Contents:
    sessions: int
    nodes: int

    def __str__(self) -> str:
        counts = {"session": self.sessions, "node": self.nodes}
        return " and ".join(f"{n:,} {name}{'s' * (n != 1)}" for name, n in counts.items())


def contents(connection: Connection) -> Contents:
    count = select(func.count())
    living = count.select_from(nodes).filter_by(deleted=False)
    return Contents(
        connection.execute(count.select_from(sessions)).scalar_one(),
        connection.execute(living).scalar_one(),
    )


def writes(connection: Connection) -> object:
    """Differs after any write to a session."""
    return tuple(connection.execute(select(func.count(), func.sum(sessions.c.version))).one())


def copy(source: Connection, target: Connection) -> Contents:
    """Fill an empty store."""
    for table in _TABLES:
        rows = source.execute(select(table), execution_options={"yield_per": _ROWS_AT_ONCE})
        for batch in rows.mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in batch])
    return contents(target)


def overwrite(source: Connection, target: Connection) -> Contents:
    """Replace all that a store holds, in a way that the processes using it will notice."""
    newest = [side.scalar(select(func.max(sessions.c.version))) or 0 for side in (source, target)]
    # The clock also outruns the versions of deleted sessions, which a process may still hold.
    version = max(*newest, round(time.time() * 1000)) + 1
    for table in reversed(_TABLES):
        target.execute(delete(table))
    erasures.note(target)
    copied = copy(source, target)
    for session, marks in target.execute(select(sessions.c.id, sessions.c.marks)).all():
        row = {"version": version, "marks": marks | {"restored": version}}
        target.execute(update(sessions).filter_by(id=session), row)
    return copied
