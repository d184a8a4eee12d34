"""Finds the key that seals a store's sensitive values, and makes one on first use."""

import logging
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import cast

from platformdirs import user_data_path
from sqlalchemy import Connection, select

from moorline.errors import StoreError
from moorline.phrases.problems import Detail, Problem
from moorline.store.database import Database
from moorline.store.schema import properties
from moorline.store.vault import Vault, fingerprint

log = logging.getLogger("moorline")

_FINGERPRINT = "key fingerprint"


def key_file(database: Database, of: bytes | None = None) -> Path:
    """Beside a SQLite file. For PostgreSQL it is named after the key, which no URL changes."""
    if database.file:
        return database.file.with_name(f"{database.file.name}.key")
    of = of or stored_fingerprint(database) or b""
    return user_data_path("moorline") / f"postgresql-{of.hex()[:12]}.key"


def stored_fingerprint(database: Database) -> bytes | None:
    with database.read() as connection:
        return fingerprint_in(connection)


def fingerprint_in(connection: Connection) -> bytes | None:
    query = select(properties.c.body).filter_by(name=_FINGERPRINT)
    return cast(bytes | None, connection.scalar(query))


def own_key(database: Database, given: str | None) -> tuple[str | None, str]:
    """The store's own key, or else None and what is wrong. Any other key is never used."""
    file = key_file(database)
    try:
        key = (given or "").strip() or read_secret(file)
    except StoreError as error:
        return None, error.phrase
    if key and fingerprint(key.encode()) == stored_fingerprint(database):
        return key, ""
    if given:
        problem = Detail.GIVEN_KEY_WRONG(store=database)
        if own_key(database, None)[0]:
            problem = Detail.RIGHT_KEY_IN_FILE(problem=problem, file=file)
        return None, problem
    return None, (Detail.KEY_WRONG if key else Detail.KEY_MISSING)(store=database, file=file)


def open_vault(database: Database, given: str | None, redact: bool) -> Vault:
    if not stored_fingerprint(database):
        _adopt(database, given)
    key, problem = own_key(database, given)
    if problem:
        log.warning("Sensitive values show as placeholders: %s.", problem)
    vault = Vault(key.encode() if key else None, redact=redact, problem=problem)
    vault.made_key = None if given else key
    return vault


def check_key(connection: Connection, vault: Vault) -> None:
    """A restore may have put another store in place of the one that this process opened."""
    if vault.fingerprint and vault.fingerprint != fingerprint_in(connection):
        raise StoreError(Problem.KEY_CHANGED())


def _adopt(database: Database, given: str | None) -> None:
    """Give a new store its key. That is on disk before the store depends on it."""
    with database.alter() as connection:
        if fingerprint_in(connection):
            return
        if not (key := (given or "").strip()):
            key = secrets.token_urlsafe(32)
            file = key_file(database, fingerprint(key.encode()))
            write_secret(file, key)
            if not (key := read_secret(file)):
                raise StoreError(f"the key file {file} is empty. Delete it to get a new key")
        row = {"name": _FINGERPRINT, "body": fingerprint(key.encode())}
        connection.execute(properties.insert(), row)


def read_secret(file: Path) -> str:
    """Empty if there is no such file."""
    try:
        return file.read_text(encoding="utf-8-sig").strip()
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        raise StoreError(f"cannot read {file}: {error}") from error


def write_secret(file: Path, secret: str) -> None:
    """Never overwrites. Linking a finished file into place lets one of several processes win."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent, encoding="utf-8") as draft:
            draft.write(f"{secret}\n")
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, file)
        flush_folder(file.parent)
    except OSError as error:
        raise StoreError(f"cannot write {file}: {error.strerror}") from error


def flush_folder(folder: Path) -> None:
    """A new file's name survives a power cut only once its folder is on disk."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
