"""Values that belong to the whole store, such as the model chosen on the page."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from sqlalchemy import select

from moorline.errors import StoreError
from moorline.phrases.problems import Problem
from moorline.store.keys import key_file
from moorline.store.schema import properties
from moorline.store.store import Store


def load_property(store: Store, name: str) -> dict[str, Any] | None:
    with store.database.read() as connection:
        row = connection.execute(select(properties).filter_by(name=name)).first()
    return store.vault.unseal(row.body, row.sealed)[0] if row else None


def save_property(store: Store, name: str, value: dict[str, Any]) -> None:
    row = {"name": name} | store.vault.seal(value)._asdict()
    with store.database.write() as connection:
        connection.execute(store.database.upsert(properties), row)


def claim_property(store: Store, name: str) -> bool:
    """True for exactly one caller in the store's life."""
    insert = store.database.upsert(properties, overwrite=False).returning(properties.c.name)
    with store.database.write() as connection:
        return bool(connection.scalar(insert, {"name": name} | store.vault.seal({})._asdict()))


def load_upstream_key(store: Store, address: str) -> str | None:
    """The API key saved for this address. It is kept in a private file, never in the database."""
    file = _upstream_key_file(store)
    try:
        key: str | None = json.loads(file.read_bytes()).get(address)
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise StoreError(Problem.API_KEY_UNREADABLE(file=file)) from error
    return key


def save_upstream_key(store: Store, address: str, key: str | None) -> None:
    """Replaces any key saved before."""
    file = _upstream_key_file(store)
    try:
        if key is None:
            file.unlink(missing_ok=True)
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            json.dump({address: key}, draft)
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).replace(file)
    except OSError as error:
        raise StoreError(Problem.API_KEY_NOT_SAVED(file=file, cause=error)) from error


def _upstream_key_file(store: Store) -> Path:
    return key_file(store.database).with_suffix(".upstream.key")
