"""Finds out whether a store exists, is whole, and can be written."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import delete, false, update

from moorline.errors import NotFoundError, StoreError
from moorline.store.database import Database, database_url
from moorline.store.migrations import version_of
from moorline.store.schema import nodes, properties

_WAIT_SECONDS = 3
# About what a turn writes. A smaller write may still find room in a full store.
_BYTES = 32 * 1024
_NAME = "write probe"


@contextmanager
def existing(db: str) -> Iterator[Database]:
    """Open a store's database. A mistyped name raises `NotFoundError`, and makes no store."""
    url = database_url(db)
    if url.drivername == "sqlite" and not Path(url.database or "").exists():
        raise NotFoundError(f"there is no store at {url.database}")
    with closing(Database(db)) as database:
        if not version_of(database):
            raise NotFoundError(f"there is no store at {database}")
        yield database


def damage(database: Database) -> str:
    """What is wrong with a SQLite file's structure, if anything. This reads all of it."""
    if not database.file:
        return ""
    with database.read() as connection:
        verdict = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()
    return (
        "" if verdict == "ok" else f"the store {database} is damaged ({verdict.splitlines()[-1]})"
    )


def try_writing(database: Database) -> None:
    """Raises the `StoreError` that a real write would. The store is left as it was."""
    with database.write_within(_WAIT_SECONDS) as connection:
        connection.execute(update(nodes).where(false()).values(version=nodes.c.version))
        connection.execute(database.upsert(properties), {"name": _NAME, "body": os.urandom(_BYTES)})
        connection.execute(delete(properties).filter_by(name=_NAME))


class WriteProbe:
    """Callers who ask at the same time share one write, so they cannot crowd out real ones."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._succeeded, self._ended = False, 0.0

    def succeeds(self) -> bool:
        asked = time.monotonic()
        with self._lock:
            if self._ended <= asked:
                try:
                    try_writing(self._database)
                    self._succeeded = True
                except StoreError:
                    self._succeeded = False
                self._ended = time.monotonic()
            return self._succeeded
