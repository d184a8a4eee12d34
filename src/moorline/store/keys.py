"""Finds the key that seals a store's sensitive values, and makes one on first use."""

import hmac
import logging
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import cast

from platformdirs import user_data_path
from sqlalchemy import select

from moorline.errors import StoreError
from moorline.store.database import Database
from moorline.store.schema import properties
from moorline.store.vault import Vault

log = logging.getLogger("moorline")

_FINGERPRINT = "key fingerprint"


def key_file(database: Database) -> Path:
    if database.file:
        return database.file.with_name(f"{database.file.name}.key")
    return user_data_path("moorline") / "moorline.key"


def open_vault(database: Database, key: str | None, redact: bool) -> Vault:
    """A store remembers which key is its own, so another is never used to write to it."""
    file = key_file(database)
    expected = _stored_fingerprint(database)
    try:
        if not key and not expected:
            create_secret(file)
        key = key or (file.read_text(encoding="utf-8-sig").strip() if file.exists() else None)
    except (OSError, UnicodeError) as error:
        raise StoreError(f"cannot use the key file {file}: {error}") from error
    if key and not expected:
        with database.write() as connection:
            row = {"name": _FINGERPRINT, "body": _fingerprint(key)}
            connection.execute(database.upsert(properties, overwrite=False), row)
        expected = _stored_fingerprint(database)
    if key and _fingerprint(key) == expected:
        return Vault(key.encode(), redact=redact)
    problem = (
        f"the key to {database} is {'not the one it was made with' if key else 'missing'}. "
        f"Put the store's own key back at {file}, or in MOORLINE_KEY"
    )
    log.warning("Sensitive values show as placeholders: %s.", problem)
    return Vault(None, redact=redact, problem=problem)


def _fingerprint(key: str) -> bytes:
    return hmac.digest(key.encode(), b"fingerprint", "sha256")[:16]


def _stored_fingerprint(database: Database) -> bytes | None:
    with database.read() as connection:
        query = select(properties.c.body).filter_by(name=_FINGERPRINT)
        return cast(bytes | None, connection.scalar(query))


def create_secret(file: Path, prefix: str = "") -> None:
    """Linking a finished file into place lets exactly one of several processes win."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:
        draft.write(f"{prefix}{secrets.token_urlsafe(32)}\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, file)
