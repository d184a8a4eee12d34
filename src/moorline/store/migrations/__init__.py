"""Brings a database to today's schema. Alembic is loaded only when there is work for it."""

import threading
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from moorline.errors import StoreError
from moorline.phrases.problems import Problem
from moorline.store.database import Database

FOLDER = Path(__file__).parent
VERSIONS = sorted(file.name.partition("_")[0] for file in FOLDER.glob("versions/[0-9]*.py"))
VERSION_TABLE = "moorline_version"

_alembic = threading.Lock()  # it keeps a running migration in module globals


def upgrade(database: Database) -> None:
    if version_of(database) == VERSIONS[-1]:
        return

    from alembic import command
    from alembic.config import Config

    with _alembic, database.alter() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")


def version_of(database: Database) -> str | None:
    """None for an empty database. One that this release cannot use is refused, and left as is."""
    # The last ordinary connection to close would fold a crashed writer's journal into the file.
    careful = database.file and Path(f"{database.file}-wal").exists()
    reader = Database(str(database.file), read_only=True) if careful else database
    try:
        with reader.read() as connection:
            return _version(database, connection)
    finally:
        if careful:
            reader.close()


def _version(database: Database, connection: Connection) -> str | None:
    tables = inspect(connection).get_table_names()
    if VERSION_TABLE not in tables:
        if tables:
            raise StoreError(Problem.STORE_FOREIGN(store=database))
        return None
    version: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if version not in VERSIONS:
        raise StoreError(
            Problem.STORE_TOO_NEW(store=database, format=version, supported=VERSIONS[-1])
        )
    return version
