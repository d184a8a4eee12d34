"""An open store."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from moorline.store.catalog import Catalog
from moorline.store.database import Database
from moorline.store.jobs import Jobs
from moorline.store.keys import open_vault
from moorline.store.leases import Leases
from moorline.store.migrations import upgrade
from moorline.store.records import Records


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
    def reading(self, session: str) -> Iterator[Records]:
        with self.database.read() as connection:
            yield Records(self.database, self.vault, connection, session)

    @contextmanager
    def writing(self, session: str) -> Iterator[Records]:
        with self.database.write() as connection:
            yield Records(self.database, self.vault, connection, session)

    def close(self) -> None:
        self.leases.close()
        self.database.close()
