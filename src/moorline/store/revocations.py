"""Keeps a restore from bringing back the tokens that were revoked after its backup was made.

The store lists them, and a restore keeps that list. Since the store may be lost, they are also
listed in the user's data folder.
"""

import logging
from collections.abc import Collection
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import Connection, delete, select

from moorline.store.keys import fingerprint_in, read_secret
from moorline.store.schema import access_tokens, properties, sessions

log = logging.getLogger("moorline")

_PREFIX = "revoked token "


def note(store: Connection, digests: Collection[str]) -> None:
    """These tokens have just been revoked."""
    if not digests:
        return
    apply(store, digests)
    try:
        _file().parent.mkdir(parents=True, exist_ok=True)
        with _file().open("a", encoding="ascii") as listed:
            listed.writelines(f"{digest}\n" for digest in digests)
    except OSError as error:
        log.warning("A revocation is in the store, but not in %s: %s", _file(), error.strerror)


def known(backup: Connection, store: Connection, *, unlisted: bool) -> set[str]:
    """The digests of revoked tokens. Format 0001 had no list, so with `unlisted` those that its
    backup has and the same store has not count too."""
    kept, current = _digests(backup), _digests(store)
    revoked = _listed(store) | kept.intersection(read_secret(_file()).split())
    in_use = current or store.scalar(select(sessions.c.id).limit(1))
    if unlisted and in_use and fingerprint_in(backup) == fingerprint_in(store):
        revoked |= kept - current
    return revoked


def apply(store: Connection, digests: Collection[str]) -> int:
    """List these tokens as revoked. Returns how many of them the store still had."""
    held = _digests(store).intersection(digests)
    for digest in held:
        store.execute(delete(access_tokens).filter_by(digest=digest))
    for digest in set(digests) - _listed(store):
        store.execute(properties.insert(), {"name": _PREFIX + digest, "body": b"{}"})
    return len(held)


def _listed(store: Connection) -> set[str]:
    names = select(properties.c.name).where(properties.c.name.startswith(_PREFIX))
    return {name.removeprefix(_PREFIX) for name in store.scalars(names)}


def _digests(connection: Connection) -> set[str]:
    return set(connection.scalars(select(access_tokens.c.digest)))


def _file() -> Path:
    return user_data_path("moorline") / "revoked-tokens.txt"
