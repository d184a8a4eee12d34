"""The job table: one row a session, saying when its background work is next due.

A request is written in the same transaction as the text that needs the work, so a crash can
delay work but not lose it.
"""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, Double, bindparam, case, func, select, update

from moorline.store.catalog import SessionInfo, info_from
from moorline.store.database import Database
from moorline.store.schema import jobs, nodes, properties, sessions
from moorline.store.vault import Vault

_NOW = bindparam("now", type_=Double)
# A job that is already waiting keeps its place, or a lively session would never reach the front.
_REQUEST_ALL = update(jobs).values(
    due=case((jobs.c.due < _NOW, jobs.c.due), else_=_NOW), requests=jobs.c.requests + 1
)
_REQUEST = _REQUEST_ALL.where(jobs.c.session == bindparam("the_session"))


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

    def owners_due(self) -> list[str]:
        """Those who have a job that is due, the longest waiting first."""
        query = select(sessions.c.owner).join(jobs).where(jobs.c.due <= time.time())
        query = query.group_by(sessions.c.owner).order_by(func.min(jobs.c.due))
        with self._database.read() as connection:
            return list(connection.scalars(query))

    def pending(
        self, limit: int, session: str | None = None, owner: str | None = None
    ) -> list[Job]:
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
        if owner:
            query = query.where(sessions.c.owner == owner)
        with self._database.read() as connection:
            return [
                Job(info_from(row, self._vault), row.due, row.requests, row.failures)
                for row in connection.execute(query)
            ]

    def settle(self, job: Job, due: float | None, failed: bool = False) -> None:
        """Say when to run again, or never. After a request during the run, it queues afresh."""
        its_row = update(jobs).filter_by(session=job.session.id)
        settled = its_row.filter_by(requests=job.requests)
        settled = settled.values(due=due, failures=failed * (job.failures + 1))
        with self._database.write() as connection:
            if not connection.execute(settled).rowcount:
                connection.execute(its_row.values(due=time.time()))

    def adopt_embedder(self, name: str) -> None:
        """Ask for work on every session if the store last ran with another embedder."""
        row = {"name": "embedder", "body": name.encode()}
        with self._database.read() as connection:
            last = connection.scalar(select(properties.c.body).filter_by(name=row["name"]))
        if last == row["body"]:
            return
        with self._database.write() as connection:
            connection.execute(self._database.upsert(properties), row)
            connection.execute(_REQUEST_ALL, {"now": time.time()})
