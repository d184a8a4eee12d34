"""Clears deleted text out of the database's files.

Both databases leave copies behind. SQLite overwrites a deleted row, but not its journal, nor the
odd copy made when a page was rearranged. PostgreSQL overwrites nothing. Only rewriting the files
removes them all, so each deletion is noted in its own transaction and stays noted until then.
"""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete, func, select, text

from moorline.graph.node import new_id
from moorline.store.database import Database
from moorline.store.schema import erasures, metadata

_AT_ONCE_BYTES = 4 * 2**20
# A rewrite holds others up, so a larger store gathers deletions for longer.
_WAIT_PER_BYTE = 2 / 2**20
# Past these it happens only on request. SQLite's readers carry on meanwhile; PostgreSQL's cannot.
_LARGEST_SQLITE, _LARGEST_POSTGRESQL = 2**30, 2**26
_POLL_SECONDS = 0.02

# A rewrite keeps the rows that a transaction begun before the deletion could still read.
_STILL_READABLE = text("""
    SELECT 1 FROM erasures, pg_stat_activity
    WHERE erasures.id = ANY(:ids) AND pid <> pg_backend_pid()
      AND (age(backend_xid) >= age(erasures.xmin)
           OR age(backend_xmin) >= age(erasures.xmin) AND datname = current_database())
    LIMIT 1""")
_TABLES = [table.name for table in metadata.sorted_tables]
_POSTGRESQL_SIZE = text(
    "SELECT sum(pg_total_relation_size(name)) FROM unnest(CAST(:names AS text[])) AS name"
)


def note(connection: Connection) -> None:
    connection.execute(erasures.insert(), {"id": new_id(), "at": time.time()})


def pending(database: Database) -> int:
    """How many deletions may still have left something in the files."""
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(erasures)) or 0


def scrub(database: Database, *, patience: float = 0, now: bool = False) -> None:
    """Do what is due, or with `now` all of it. Readers get `patience` seconds to finish."""
    with database.read() as connection:
        noted = {row.id: row.at for row in connection.execute(select(erasures))}
        if not noted:
            return
        size = _size(database, connection)
    due = size <= _AT_ONCE_BYTES or (
        size <= (_LARGEST_SQLITE if database.file else _LARGEST_POSTGRESQL)
        and time.time() >= min(noted.values()) + size * _WAIT_PER_BYTE
    )
    if database.file:
        done = _empty_journal(database, patience) and (now or due)
        done = done and _rewrite_sqlite(database, patience)
    else:
        done = (now or due) and _rewrite_postgresql(database, list(noted), patience)
    if done:
        with database.write() as connection:
            one = delete(erasures).where(erasures.c.id == bindparam("noted"))
            connection.execute(one, [{"noted": erasure} for erasure in noted])


def _size(database: Database, connection: Connection) -> int:
    if database.file:
        query = text("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        return int(connection.execute(query).scalar_one())
    return int(connection.execute(_POSTGRESQL_SIZE, {"names": _TABLES}).scalar_one())


def _empty_journal(database: Database, patience: float) -> bool:
    deadline = time.monotonic() + patience
    while True:
        # Many short tries, since writers wait for as long as one lasts.
        with database.upkeep(wait=_POLL_SECONDS) as connection:
            if not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_SECONDS)


def _rewrite_sqlite(database: Database, patience: float) -> bool:
    with database.upkeep(wait=patience + 1) as connection:
        connection.exec_driver_sql("VACUUM")
    return _empty_journal(database, patience + 1)


def _rewrite_postgresql(database: Database, noted: Sequence[str], patience: float) -> bool:
    deadline = time.monotonic() + patience
    with database.upkeep(wait=patience + 0.2) as connection:
        while connection.scalar(_STILL_READABLE, {"ids": noted}):
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL_SECONDS)
        # Its statistics hold samples of sessions' names, so they are taken again.
        connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(_TABLES)}")
    return True
