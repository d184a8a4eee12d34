"""An open store."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from moorline.errors import StoreError
from moorline.store import erasures
from moorline.store.catalog import Catalog
from moorline.store.database import Database
from moorline.store.jobs import Jobs
from moorline.store.keys import open_vault
from moorline.store.leases import Leases
from moorline.store.masking import Known
from moorline.store.migrations import upgrade
from moorline.store.records import Records

log = logging.getLogger("moorline")


class Store:
    def __init__(
        self, location: str | os.PathLike[str], *, key: str | None = None, redact: bool = True
    ) -> None:
        self.database = Database(location)
        try:
            upgrade(self.database)
            self.vault = open_vault(self.database, key, redact)
        except BaseException:
            self.database.close()
            raise
        self.leases = Leases(self.database)
        self.jobs = Jobs(self.database, self.vault)

    def catalog(self, owner: str) -> Catalog:
        return Catalog(self.database, self.vault, owner)

    @contextmanager
    def reading(self, session: str, known: Known | None = None) -> Iterator[Records]:
        with self.database.read() as connection:
            yield Records(self.database, self.vault, connection, session, _or_new(known))

    @contextmanager
    def writing(self, session: str, known: Known | None = None) -> Iterator[Records]:
        with self.database.write() as connection:
            yield Records(self.database, self.vault, connection, session, _or_new(known))

    def scrub(self, patience: float = 0) -> None:
        """Clear deleted text out of the files. What cannot be done now stays noted for later."""
        try:
            erasures.scrub(self.database, patience=patience)
        except StoreError as error:
            log.warning("Deleted text stays in the store's files for now: %s", error)

    def close(self) -> None:
        self.leases.close()
        self.database.close()


def _or_new(known: Known | None) -> Known:
    return Known() if known is None else known
