"""Access tokens. Only their hashes are stored."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, delete, select

from moorline.errors import InvalidInputError, NotFoundError, StoreError
from moorline.phrases.problems import Problem
from moorline.store import revocations
from moorline.store.catalog import label
from moorline.store.keys import key_file, read_secret, write_secret
from moorline.store.schema import access_tokens
from moorline.store.store import Store

PREFIX = "moor_"
_ID_CHARACTERS = 12


@dataclass(frozen=True, slots=True, kw_only=True)
class Token:
    """What a token grants, and its defaults for the proxy. Not the token itself."""

    id: str
    owner: str
    created: float
    name: str = ""
    budget: int | None = None
    project: str | None = None
    knowledge: tuple[str, ...] = ()
    personal: bool = False
    """One person holds it, so its requests need no end user to share a project."""
    admin: bool = False
    """It may manage tokens and choose the upstream."""


def make_token(
    store: Store,
    owner: str,
    *,
    name: str = "",
    budget: int | None = None,
    project: str | None = None,
    knowledge: tuple[str, ...] = (),
    personal: bool = False,
    admin: bool = False,
) -> tuple[str, Token]:
    """A new token, which cannot be shown again, and its record."""
    if not owner:
        raise InvalidInputError("a token's owner must not be empty")
    if budget is not None and budget < 0:
        raise InvalidInputError("a token's budget must not be negative")
    for text in (name, project or "", *knowledge):
        label(text, store.vault)
    secret = PREFIX + secrets.token_urlsafe(32)
    digest, created = _digest(secret), time.time()
    grant = {"owner": owner, "name": name, "budget": budget, "project": project}
    grant |= {"personal": personal, "admin": admin}
    sealed = store.vault.seal(grant | {"knowledge": list(knowledge)})._asdict()
    row = {"digest": digest, "owner": label(owner, store.vault), "created": created} | sealed
    with store.database.write() as connection:
        stored = connection.execute(access_tokens.insert().returning(access_tokens), row).one()
    return secret, _token(store, stored)


def find_token(store: Store, secret: str) -> Token | None:
    with store.database.read() as connection:
        row = connection.execute(select(access_tokens).filter_by(digest=_digest(secret))).first()
    return _token(store, row) if row else None


def list_tokens(store: Store) -> list[Token]:
    """Oldest first."""
    with store.database.read() as connection:
        rows = connection.execute(select(access_tokens).order_by(access_tokens.c.created))
        return [_token(store, row) for row in rows]


def revoke_token(store: Store, token_id: str) -> None:
    """The owner's sessions stay."""
    if len(token_id) == _ID_CHARACTERS and token_id.isalnum():
        statement = delete(access_tokens).where(access_tokens.c.digest.startswith(token_id))
        with store.database.write() as connection:
            if revoked := connection.scalars(statement.returning(access_tokens.c.digest)).all():
                revocations.note(connection, revoked)
                return
    raise NotFoundError(Problem.NO_SUCH_TOKEN())


def local_token(store: Store) -> str:
    """Made on first use. It is kept beside the key, since each start prints it again."""
    file = key_file(store.database).with_suffix(".token")
    if not file.exists():
        write_secret(file, PREFIX + secrets.token_urlsafe(32))
    if token := read_secret(file):
        return token
    raise StoreError(f"the token file {file} is empty. Delete it to get a new token")


def _digest(secret: str) -> str:
    # A token is 256 random bits, so a fast, unsalted hash is as strong as any.
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()


def _token(store: Store, row: Row[Any]) -> Token:
    grant, _ = store.vault.unseal(row.body, row.sealed)
    grant["knowledge"] = tuple(grant["knowledge"])
    return Token(id=row.digest[:_ID_CHARACTERS], created=row.created, **grant)
