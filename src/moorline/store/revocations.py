"""Keeps a restore from bringing back the tokens that were revoked after its backup was made.

The store itself knows, as long as it is there. Since it may be lost, revocations are also
listed in the user's data folder.
"""

import logging
from collections.abc import Collection
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import Connection, bindparam, delete, select

from moorline.store.keys import fingerprint_in, read_secret
from moorline.store.schema import access_tokens, sessions

log = logging.getLogger("moorline")


def note(digests: Collection[str]) -> None:
    if not digests:
        return
    try:
        _file().parent.mkdir(parents=True, exist_ok=True)
        with _file().open("a", encoding="ascii") as listed:
            listed.writelines(f"{digest}\n" for digest in digests)
    except OSError as error:
        log.warning("A revocation is in the store, but not in %s: %s", _file(), error.strerror)


def since(backup: Connection, store: Connection) -> set[str]:
    """The digests of a backup's tokens that are known to have been revoked."""
    kept, current = _digests(backup), _digests(store)
    in_use = current or store.scalar(select(sessions.c.id).limit(1))
    dropped = kept - current if in_use and fingerprint_in(backup) == fingerprint_in(store) else ()
    return kept.intersection(read_secret(_file()).split()).union(dropped)


def apply(store: Connection, digests: Collection[str]) -> None:
    if digests:
        one = delete(access_tokens).where(access_tokens.c.digest == bindparam("revoked"))
        store.execute(one, [{"revoked": digest} for digest in digests])


def _digests(connection: Connection) -> set[str]:
    return set(connection.scalars(select(access_tokens.c.digest)))


def _file() -> Path:
    return user_data_path("moorline") / "revoked-tokens.txt"
