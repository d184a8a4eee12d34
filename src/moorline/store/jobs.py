"""The job table: one row a session, saying when its background work is next due.

A request is written in the same transaction as the text that needs the work, so a crash can
delay work but not lose it.
"""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select, update

from moorline.store.catalog import SessionInfo, info_from
from moorline.store.database import Database
from moorline.store.schema import jobs, nodes, properties, sessions
from moorline.store.vault import Vault

_REQUEST = (
    update(jobs)
    .where(jobs.c.session == bindparam("the_session"))
    .values(due=bindparam("now"), requests=jobs.c.requests + 1)
)


@dataclass(frozen=True, slots=True)
class Job:
    session: SessionInfo
    due: float
    requests: int
    failures: int


def request(connection: Connection, session: str) -> None:
    connection.execute(_REQUEST, {"the_session": session, "now": time.time()})


class Jobs:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault

    def pending(self, limit: int, session: str | None = None) -> list[Job]:
        """Unfinished jobs, soonest first, whether or not they are due yet."""
        query = select(sessions, jobs.c.due, jobs.c.requests, jobs.c.failures).join(jobs)
        query = query.where(jobs.c.due.is_not(None)).order_by(jobs.c.due).limit(limit)
        if self._vault.problem:
            # Facts drawn from placeholders would outlast the key's absence, so this work waits.
            sealed = select(nodes).where(
                nodes.c.session == jobs.c.session, nodes.c.sealed.is_not(None)
            )
            query = query.where(sessions.c.sealed.is_(None), ~sealed.exists())
        if session:
            query = query.where(jobs.c.session == session)
        with self._database.read() as connection:
            return [
                Job(info_from(row, self._vault), row.due, row.requests, row.failures)
                for row in connection.execute(query)
            ]

    def settle(self, job: Job, due: float | None, failed: bool = False) -> None:
        """Say when to run again, or never. A request made during the run takes precedence."""
        unchanged = update(jobs).filter_by(session=job.session.id, requests=job.requests)
        with self._database.write() as connection:
            connection.execute(unchanged.values(due=due, failures=failed * (job.failures + 1)))

    def adopt_embedder(self, name: str) -> None:
        """Ask for work on every session if the store last ran with another embedder."""
        row = {"name": "embedder", "body": name.encode()}
        with self._database.read() as connection:
            last = connection.scalar(select(properties.c.body).filter_by(name=row["name"]))
        if last == row["body"]:
            return
        with self._database.write() as connection:
            connection.execute(self._database.upsert(properties), row)
            connection.execute(update(jobs).values(due=time.time(), requests=jobs.c.requests + 1))
