"""Finds out whether a store can be written, by writing to it."""

import os
import threading
import time

from sqlalchemy import delete, false, update

from moorline.errors import StoreError
from moorline.store.database import Database
from moorline.store.schema import nodes, properties

_WAIT_SECONDS = 3
# About what a turn writes. A smaller write may still find room in a full store.
_BYTES = 32 * 1024
_NAME = "write probe"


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
