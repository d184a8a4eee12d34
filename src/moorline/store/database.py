"""Connections and transactions. All that differs between SQLite and PostgreSQL is here."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Insert, Table, create_engine, event, exc, make_url
from sqlalchemy.dialects import postgresql, sqlite

from moorline.errors import StoreError

LOCK_SECONDS = 30
_SCHEMA_LOCK = 0x6D6F6F72


def database_url(location: str | os.PathLike[str]) -> URL:
    text = os.fspath(location)
    try:
        url = make_url(text) if "://" in text else URL.create("sqlite", database=text)
    except (exc.ArgumentError, ValueError):
        raise StoreError("the database URL cannot be read") from None
    if url.get_backend_name() == "sqlite" and url.database:
        return url.set(database=str(Path(url.database).expanduser().resolve()))
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    raise StoreError(f"{url} is neither a SQLite file nor a PostgreSQL database")


class Database:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.url = database_url(location)
        self.file = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        self._closed = False
        # SQLite's own wait for the write lock polls and is unfair; threads queue here instead.
        self._writers: AbstractContextManager[Any] = (
            threading.Lock() if self.file else nullcontext()
        )
        with self._plain_errors():
            options: dict[str, Any] = {"pool_pre_ping": True, "max_overflow": 20}
            if self.file:
                self.file.parent.mkdir(parents=True, exist_ok=True)
                if not self.file.exists():
                    self.file.touch(mode=0o600)
                options = {"connect_args": {"timeout": LOCK_SECONDS}, "max_overflow": -1}
            self._engine = create_engine(self.url, hide_parameters=True, **options)
            if self.file:
                event.listen(self._engine, "connect", _configure_sqlite)

    def __str__(self) -> str:
        return str(self.file or self.url.set(query={}))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection on which several reads see one state."""
        with self._connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends."""
        with self._writers, self._connect() as connection, connection.begin():
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def alter(self) -> Iterator[Connection]:
        """A transaction that only one process holds at a time, for changing the schema."""
        if self.file:
            with self._connect() as connection:
                _use_write_ahead_log(connection)
        with self.write() as connection:
            if not self.file:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_SCHEMA_LOCK})")
            yield connection

    def upsert(self, table: Table, overwrite: bool = True) -> Insert:
        """An insert that overwrites, or else leaves, a row with the same key."""
        return _upsert(table, bool(self.file), overwrite)

    def scrub(self) -> None:
        """Clear deleted text out of the files too."""
        if self.file:
            with self._writers, self._connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._closed = True
        self._engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        if self._closed:
            raise StoreError(f"the store {self} is closed")
        with self._plain_errors(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except exc.DBAPIError as error:
            raise StoreError(f"cannot use the store {self}: {error.orig}") from error
        except (exc.TimeoutError, OSError) as error:
            raise StoreError(f"cannot use the store {self}: {error}") from error
        except ModuleNotFoundError as error:
            raise StoreError("PostgreSQL needs Moorline's `postgres` extra installed") from error


@cache
def _upsert(table: Table, on_sqlite: bool, overwrite: bool) -> Insert:
    insert = sqlite.insert(table) if on_sqlite else postgresql.insert(table)
    if not overwrite:
        return insert.on_conflict_do_nothing()
    values = {name: insert.excluded[name] for name, c in table.c.items() if not c.primary_key}
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=values)


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # transactions are begun by hand, above
    for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _use_write_ahead_log(connection: Connection) -> None:
    # This switch does not wait for locks, and processes that start together contend for it.
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except exc.OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
