"""An open store."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from moorline.errors import NotFoundError, StoreError
from moorline.store import erasures, withheld
from moorline.store.catalog import Catalog, SessionInfo
from moorline.store.database import Database
from moorline.store.jobs import Jobs
from moorline.store.keys import open_vault
from moorline.store.leases import Leases
from moorline.store.masking import Secrets
from moorline.store.migrations import upgrade
from moorline.store.records import Records
from moorline.store.refreshing import refresh

log = logging.getLogger("moorline")


class Store:
    def __init__(
        self, location: str | os.PathLike[str], *, key: str | None = None, redact: bool = True
    ) -> None:
        self.database = Database(location)
        try:
            upgrade(self.database)
            self.vault = open_vault(self.database, key, redact)
            refresh(self.database, self.vault, seal=redact)
        except BaseException:
            self.database.close()
            raise
        self.leases = Leases(self.database)
        self.jobs = Jobs(self.database, self.vault)

    def catalog(self, owner: str) -> Catalog:
        return Catalog(self.database, self.vault, owner)

    @contextmanager
    def reading(self, session: str, known: Secrets | None = None) -> Iterator[Records]:
        with self.database.read() as connection:
            yield Records(self.database, self.vault, connection, session, _or_new(known))

    @contextmanager
    def writing(self, session: str, known: Secrets | None = None) -> Iterator[Records]:
        with self.database.write() as connection:
            yield Records(self.database, self.vault, connection, session, _or_new(known))

    def delete_session(self, info: SessionInfo) -> None:
        """Hashes of its messages stay, so that a client cannot bring it back."""

        def rows_since(records: Records, version: int) -> list[dict[str, Any]]:
            found = records.changes(version).nodes if info.kind == "chat" else ()
            return withheld.rows_of_session((node for node, _ in found), self.vault)

        with suppress(NotFoundError):
            # Hashing a long session takes seconds, for which no other writer should wait.
            with self.reading(info.id) as records:
                version, rows = records.version(), rows_since(records, 0)
            with self.writing(info.id) as records:
                records.lock()
                rows += rows_since(records, version)
                withheld.save(records.connection, self.database, info.id, rows)
                self.catalog(info.owner).delete(records.connection, info.id)

    def delete_owner(self, owner: str) -> None:
        with self.database.write() as connection:
            self.catalog(owner).delete(connection)

    def scrub(self, patience: float = 0) -> None:
        """Clear deleted text out of the files. What cannot be done now stays noted for later."""
        try:
            erasures.scrub(self.database, patience=patience)
        except StoreError as error:
            log.warning("Deleted text stays in the store's files for now: %s", error)

    def close(self) -> None:
        self.leases.close()
        self.database.close()


def _or_new(known: Secrets | None) -> Secrets:
    return Secrets() if known is None else known
