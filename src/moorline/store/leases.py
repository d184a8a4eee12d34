"""Locks on a session that hold across processes, and lapse if their holder dies.

A lease's purpose is "turn", "work", or the name of an answer in progress.
"""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, bindparam, delete, literal, select, update

from moorline.errors import ConflictError, NotFoundError, StoreError
from moorline.graph.node import new_id
from moorline.phrases.problems import Problem
from moorline.store.database import Database
from moorline.store.schema import leases, sessions

LEASE_SECONDS = 10.0
WAIT_SECONDS = 600.0
_POLL_SECONDS = 0.05

_HOLDER = select(leases.c.holder).where(
    leases.c.session == bindparam("session"),
    leases.c.purpose == bindparam("purpose"),
    leases.c.expires > bindparam("now"),
)


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: set[str] = set()
        self._changed = threading.Condition()
        self._renewer: threading.Thread | None = None

    def try_take(self, session: str, purpose: str) -> str | None:
        """A holder's token to release the lease with, or None if someone else has it."""
        holder, now = new_id(), time.time()
        row = select(sessions.c.id, *map(literal, (purpose, holder, now + LEASE_SECONDS)))
        insert = self._database.upsert(leases, overwrite=False).from_select(
            leases.c.keys(),
            row.where(sessions.c.id == session).with_for_update(read=True, key_share=True),
        )
        lapsed = delete(leases).filter_by(session=session, purpose=purpose)
        with self._database.write() as connection:
            connection.execute(lapsed.where(leases.c.expires <= now))
            if not connection.scalar(insert.returning(leases.c.holder)):
                if not connection.scalar(select(sessions.c.id).filter_by(id=session)):
                    raise NotFoundError(Problem.SESSION_DELETED())
                return None
        with self._changed:
            self._held.add(holder)
            if not self._renewer:
                self._renewer = threading.Thread(target=self._renew, name="moorline-leases")
                self._renewer.daemon = True
                self._renewer.start()
        return holder

    def take(self, session: str, purpose: str, gone: Future[None] | None = None) -> str:
        """Wait for a lease, unless `gone` is done first."""
        deadline = time.monotonic() + WAIT_SECONDS
        while not (holder := self.try_take(session, purpose)):
            self.pause(deadline)
            if gone and gone.done():
                raise ConflictError("the caller left while it waited for the session")
        return holder

    def pause(self, deadline: float) -> None:
        """Wait a moment for a lease to come free."""
        if time.monotonic() > deadline:
            raise ConflictError(Problem.SESSION_BUSY(seconds=round(WAIT_SECONDS)))
        with self._changed:
            self._changed.wait(_POLL_SECONDS)

    def release(self, holder: str) -> None:
        with self._changed:
            if holder not in self._held:
                return
            self._held.remove(holder)
        # If the store cannot be written the lease lapses by itself.
        with suppress(StoreError), self._database.write() as connection:
            connection.execute(delete(leases).filter_by(holder=holder))
        with self._changed:
            self._changed.notify_all()

    @contextmanager
    def holding(self, holder: str) -> Iterator[None]:
        try:
            yield
        finally:
            self.release(holder)

    def is_held(self, connection: Connection, session: str, purpose: str) -> bool:
        scope = {"session": session, "purpose": purpose, "now": time.time()}
        return connection.scalar(_HOLDER, scope) is not None

    def close(self) -> None:
        for holder in list(self._held):
            self.release(holder)

    def _renew(self) -> None:
        while True:
            time.sleep(LEASE_SECONDS / 4)
            with self._changed:
                if not (holders := list(self._held)):
                    self._renewer = None
                    return
            mine = update(leases).where(leases.c.holder.in_(holders))
            with suppress(StoreError), self._database.write() as connection:
                connection.execute(mine.values(expires=time.time() + LEASE_SECONDS))
