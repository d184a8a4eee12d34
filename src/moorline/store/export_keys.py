"""Lets a user's other stores open what an export carries sealed.

Each store makes its own key, so an export holds that key too, sealed under a private file of the
user's. A key given as a setting is the operator's to hand on, and is never treated so.
"""

import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from moorline.errors import StoreError
from moorline.store.keys import read_secret, write_secret
from moorline.store.vault import Vault, encode


def _file() -> Path:
    return user_data_path("moorline") / "exports.key"


def wrapped_key(vault: Vault) -> bytes | None:
    if not vault.made_key:
        return None
    # With no data folder to write to, the export still opens under the store's own key.
    with suppress(StoreError):
        write_secret(_file(), secrets.token_urlsafe(32))
        return Vault(read_secret(_file()).encode()).hide({"key": vault.made_key}, {}).sealed
    return None


def vault_for(wrapped: bytes | None, own: Vault) -> Vault:
    """The vault of the store that made an export, if this user made it; otherwise `own`."""
    if wrapped and (users_key := read_secret(_file())):
        opened, locked = Vault(users_key.encode()).unseal(encode({}), wrapped)
        if not locked:
            return Vault(opened["key"].encode())
    return own
