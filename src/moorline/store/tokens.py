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


class Tokens:
    """The tokens with which callers reach a server. Get it from `Engine.tokens`."""

    PREFIX = "moor_"

    def __init__(self, store: Store) -> None:
        self._database, self._vault = store.database, store.vault

    def make(
        self,
        owner: str,
        *,
        name: str = "",
        budget: int | None = None,
        project: str | None = None,
        knowledge: tuple[str, ...] = (),
        personal: bool = False,
        admin: bool = False,
    ) -> tuple[str, Token]:
        """Return a new token for `owner`, which cannot be shown again, and its record.

        `Token` describes the keywords. Raises `InvalidInputError` for one that cannot be stored.
        """
        if not owner:
            raise InvalidInputError("a token's owner must not be empty")
        if budget is not None and budget < 0:
            raise InvalidInputError("a token's budget must not be negative")
        for text in (name, project or "", *knowledge):
            label(text, self._vault)
        secret = self.PREFIX + secrets.token_urlsafe(32)
        grant = {"owner": owner, "name": name, "budget": budget, "project": project}
        grant |= {"personal": personal, "admin": admin}
        row = {
            "digest": _digest(secret),
            "owner": label(owner, self._vault),
            "created": time.time(),
        }
        row |= self._vault.seal(grant | {"knowledge": list(knowledge)})._asdict()
        with self._database.write() as connection:
            stored = connection.execute(access_tokens.insert().returning(access_tokens), row).one()
        return secret, self._record(stored)

    def find(self, secret: str) -> Token | None:
        """Return the record of a token that `make` gave, or None if it is unknown or revoked."""
        if not secret.startswith(self.PREFIX):
            return None
        with self._database.read() as connection:
            found = connection.execute(select(access_tokens).filter_by(digest=_digest(secret)))
            return next(map(self._record, found.all()), None)

    def list(self) -> list[Token]:
        """Return the records of every owner's tokens, oldest first."""
        with self._database.read() as connection:
            rows = connection.execute(select(access_tokens).order_by(access_tokens.c.created))
            return [self._record(row) for row in rows]

    def revoke(self, token_id: str) -> None:
        """End a token. Its owner's sessions stay. Raises `NotFoundError` for an unknown id."""
        if len(token_id) == _ID_CHARACTERS and token_id.isalnum():
            statement = delete(access_tokens).where(access_tokens.c.digest.startswith(token_id))
            with self._database.write() as connection:
                if revoked := connection.scalars(statement.returning(access_tokens.c.digest)).all():
                    revocations.note(connection, revoked)
                    return
        raise NotFoundError(Problem.NO_SUCH_TOKEN())

    def local(self) -> str:
        """Return the local owner's token, from a file beside the key that the first call makes.

        Raises `StoreError` if that file is empty.
        """
        file = key_file(self._database).with_suffix(".token")
        if not file.exists():
            write_secret(file, self.PREFIX + secrets.token_urlsafe(32))
        if token := read_secret(file):
            return token
        raise StoreError(f"the token file {file} is empty. Delete it to get a new token")

    def credential(self, api_key: str) -> str:
        """Return the `credential` of a caller who has no token: a keyed hash of their own key."""
        return self._vault.digest(b"credential:" + api_key.encode()).hex()

    def _record(self, row: Row[Any]) -> Token:
        grant, _ = self._vault.unseal(row.body, row.sealed)
        grant["knowledge"] = tuple(grant["knowledge"])
        return Token(id=row.digest[:_ID_CHARACTERS], created=row.created, **grant)


def _digest(secret: str) -> str:
    # A token is 256 random bits, so a fast, unsalted hash is as strong as any.
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()
