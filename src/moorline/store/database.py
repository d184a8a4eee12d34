"""Connections and transactions, on SQLite and PostgreSQL."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sqlalchemy import URL, Connection, Insert, Table, create_engine, event, exc, make_url

from moorline.errors import StoreError
from moorline.phrases.problems import Problem

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite

LOCK_SECONDS = 30
READER_WAIT_SECONDS = 0.5
"""How long a write may wait that a reader makes in passing, and can do without."""
_CONNECT_SECONDS = 10
# PostgreSQL allows 100 connections unless told otherwise, which is room for three processes.
_KEPT_CONNECTIONS, _EXTRA_CONNECTIONS = 20, 10
_SCHEMA_LOCK = 0x6D6F6F72

# By SQLite's primary result code, and PostgreSQL's SQLSTATE.
_PROBLEMS: dict[int | str | None, Problem] = {
    sqlite3.SQLITE_FULL: Problem.DISK_FULL,
    sqlite3.SQLITE_IOERR: Problem.DISK_FAILED,
    sqlite3.SQLITE_BUSY: Problem.STORE_LOCKED,
    sqlite3.SQLITE_CORRUPT: Problem.STORE_DAMAGED,
    sqlite3.SQLITE_NOTADB: Problem.STORE_DAMAGED,
    sqlite3.SQLITE_READONLY: Problem.STORE_READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: Problem.STORE_NOT_OPENED,
    "42501": Problem.STORE_NOT_PERMITTED,
    "53100": Problem.DISK_FULL,
    "55P03": Problem.STORE_LOCKED,
}


class DamagedError(StoreError):
    """The file is not a whole SQLite database."""


def database_url(location: str | os.PathLike[str]) -> URL:
    text = os.fspath(location)
    try:
        url = make_url(text) if "://" in text else URL.create("sqlite", database=text)
    except (exc.ArgumentError, ValueError):
        raise StoreError("the database URL cannot be read") from None
    if url.get_backend_name() == "sqlite":
        if url.database in (None, "", ":memory:"):
            raise StoreError("name a file for the store, or a PostgreSQL database")
        return URL.create("sqlite", database=str(Path(str(url.database)).expanduser().resolve()))
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    raise StoreError(f"{url} is neither a SQLite file nor a PostgreSQL database")


class Database:
    def __init__(self, location: str | os.PathLike[str], *, read_only: bool = False) -> None:
        """`read_only` leaves even a SQLite file's journal as it is."""
        self.url = url = database_url(location)
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        self._closed = False
        # SQLite's own wait for the write lock polls and is unfair; threads queue here instead.
        self._writers = threading.Lock()
        with self._plain_errors():
            options: dict[str, Any]
            if self.file:
                options = {"connect_args": {"timeout": LOCK_SECONDS}, "max_overflow": -1}
                if read_only:
                    url = url.set(database=self.file.as_uri(), query={"mode": "ro", "uri": "true"})
                elif not self.file.exists():
                    self.file.parent.mkdir(parents=True, exist_ok=True)
                    self.file.touch(mode=0o600)
            else:
                options = {"pool_size": _KEPT_CONNECTIONS, "max_overflow": _EXTRA_CONNECTIONS}
                options |= {"pool_pre_ping": True, "pool_use_lifo": True}
                # A server set up with no locale would otherwise answer in bytes.
                usual = {"connect_timeout": str(_CONNECT_SECONDS), "client_encoding": "utf8"}
                url = url.set(query={**usual, **url.query})
            self._engine = create_engine(url, hide_parameters=True, **options)
        configure = _configure_sqlite if self.file else _configure_postgresql
        event.listen(self._engine, "connect", configure)

    def __str__(self) -> str:
        return str(self.file or self.url.set(drivername="postgresql", query={}))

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
        with self._turn_to_write(), self._connect() as connection, connection.begin():
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def write_within(self, wait: float) -> Iterator[Connection]:
        """Like `write`, but it waits only so many seconds for a lock."""
        with self._turn_to_write(wait), self._connect() as connection:
            if not self.file:
                with connection.begin():
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = {round(wait * 1000)}")
                    yield connection
                return
            try:
                with connection.begin():
                    connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(wait * 1000)}")
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                    yield connection
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {round(LOCK_SECONDS * 1000)}")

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

    @contextmanager
    def upkeep(self, wait: float) -> Iterator[Connection]:
        """A connection outside any transaction, which waits only so many seconds for a lock."""
        with self._turn_to_write(), self._connect() as connection:
            if not self.file:
                connection.execution_options(isolation_level="AUTOCOMMIT")
            setting = "PRAGMA busy_timeout" if self.file else "SET lock_timeout"
            connection.exec_driver_sql(f"{setting} = {round(wait * 1000)}")
            try:
                yield connection
            finally:
                if not connection.invalidated:
                    connection.exec_driver_sql(f"{setting} = {round(LOCK_SECONDS * 1000)}")

    def upsert(self, table: Table, overwrite: bool = True) -> Insert:
        """An insert that overwrites, or else leaves, a row with the same key."""
        return _upsert(table, self._engine.dialect.name, overwrite)

    def close(self) -> None:
        self._closed = True
        self._engine.dispose()

    @contextmanager
    def _turn_to_write(self, wait: float | None = None) -> Iterator[None]:
        if self.file and not self._writers.acquire(timeout=wait or 2 * LOCK_SECONDS):
            raise StoreError(Problem.STORE_LOCKED(store=self))
        try:
            yield
        finally:
            if self.file:
                self._writers.release()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        if self._closed:
            raise StoreError(Problem.STORE_CLOSED(store=self))
        with self._plain_errors(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except exc.DBAPIError as error:
            raise _explained(error, self) from error
        except exc.TimeoutError as error:
            raise StoreError(Problem.STORE_BUSY(store=self)) from error
        except OSError as error:
            raise StoreError(Problem.STORE_FAILED(store=self, cause=error)) from error
        except ModuleNotFoundError as error:
            raise StoreError("PostgreSQL needs Moorline's `postgres` extra installed") from error


def _explained(error: exc.DBAPIError, store: Database) -> StoreError:
    # The first line only: PostgreSQL's further lines may quote a row.
    said = str(error.orig).partition("\n")[0]
    state = getattr(error.orig, "sqlstate", None)
    if isinstance(error.orig, sqlite3.Error):
        state = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
    elif error.connection_invalidated or (isinstance(error, exc.OperationalError) and not state):
        said = said.rpartition("failed: ")[2]
        return StoreError(Problem.STORE_UNREACHABLE(store=store, cause=said))
    if problem := _PROBLEMS.get(state):
        kind = DamagedError if problem is Problem.STORE_DAMAGED else StoreError
        return kind(problem(store=store))
    return StoreError(Problem.STORE_FAILED(store=store, cause=said))


@cache
def _upsert(table: Table, dialect: str, overwrite: bool) -> Insert:
    module = import_module(f"sqlalchemy.dialects.{dialect}")
    insert = cast("sqlite.Insert | postgresql.Insert", module.insert(table))
    if not overwrite:
        return insert.on_conflict_do_nothing()
    values = {name: insert.excluded[name] for name, c in table.c.items() if not c.primary_key}
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=values)


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # transactions are begun by hand, above
    for pragma in ("synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _configure_postgresql(connection: Any, _: object) -> None:
    connection.execute(f"SET lock_timeout = {round(LOCK_SECONDS * 1000)}")
    connection.commit()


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
