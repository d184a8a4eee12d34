"""Runs each session's background work from the job table, one process at a time.

Owners take turns of a slice of time each. Within its slice an owner's sessions go in the order in
which they became due, and one that is not finished goes to the back.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from moorline.errors import ModelError, MoorlineError, NotFoundError
from moorline.memory.topics import mark_topics
from moorline.memory.vectors import Drafts, embed_batch
from moorline.store.jobs import Job
from moorline.store.replica import Replica
from moorline.store.replicas import Replicas

if TYPE_CHECKING:
    from moorline.llm import Model

log = logging.getLogger("moorline")

_GATHER_SECONDS = 0.2
_POLL_SECONDS = 2.0
_SLICE_SECONDS = 0.5
_CALLERS_ABOUT_SECONDS = 2.0
_SCRUB_SECONDS = 5.0
_LONGEST_DEFERRAL = 0.5
_QUIET_SECONDS = 0.005
_RETRY_SECONDS, _LONGEST_RETRY = 10.0, 3600.0
_BATCH_TOKENS, _DRAINING_BATCH_TOKENS = 600, 20_000
_FEW_MESSAGES, _MESSAGES, _DRAINING_MESSAGES = 6, 40, 400
_JOBS_AT_ONCE = 50
_ALL = 10**9


@dataclass(frozen=True, slots=True)
class Routine:
    model: "Model | None"
    summary_every: int
    idle_seconds: float
    drift_threshold: float | None


class Worker:
    def __init__(self, replicas: Replicas, routine: Routine) -> None:
        self._replicas = replicas
        self._routine = routine
        self._store = replicas.services.store
        self._adopted = False
        self._last_round: set[str] = set()
        self._drafts: dict[str, Drafts] = {}
        """By session. They outlive a replica, which may be dropped between two slices."""
        self._woken = threading.Event()
        self._closing = threading.Event()
        self._foreground: set[object] = set()
        self._foreground_ended = 0.0
        self._overdue = False
        """Callers left no gap last time, so the present step goes on regardless."""
        self._draining: set[object] = set()
        self._thread = threading.Thread(target=self._loop, name="moorline-worker", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Marks a caller's request, which background work lets finish before its next step."""
        self._foreground.add(token := object())
        try:
            yield
        finally:
            self._foreground_ended = time.monotonic()
            self._foreground.discard(token)

    def drain(self) -> None:
        """Do all pending work now, due or not, in the calling thread."""
        self._draining.add(token := object())
        try:
            if (embedder := self._replicas.services.embedder) and not embedder.space.name:
                with suppress(ModelError):  # Another embedder's vectors are pending work too.
                    embedder.space.identify()
            self._adopt_embedder()
            for job in self._store.jobs.pending(_ALL):
                with suppress(NotFoundError):
                    leases = self._store.leases
                    with leases.holding(leases.take(job.session.id, "work")):
                        self._run(job.session.id, deadline=None)
            self._store.scrub()
        finally:
            self._draining.discard(token)

    def catch_up(self, session: str, seconds: float) -> bool:
        """Do one session's due work in the calling thread, for about so long. True if it ended."""
        deadline = time.monotonic() + seconds
        self._adopt_embedder()
        while (jobs := self._store.jobs.pending(1, session)) and jobs[0].due <= time.time():
            if time.monotonic() > deadline or not self._try(jobs[0], deadline):
                return False
        return True

    def close(self) -> None:
        """Unfinished work stays in the job table, for whoever opens the store next."""
        self._closing.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(_LONGEST_DEFERRAL)

    def _loop(self) -> None:
        pause, scrubbed = _POLL_SECONDS / 2, 0.0
        while True:
            self._woken.wait(pause)
            if self._closing.wait(_GATHER_SECONDS if pause else 0):
                return
            self._woken.clear()
            pause = _POLL_SECONDS
            try:
                if self._serve_owners():
                    pause = 0
                if time.monotonic() > scrubbed + _SCRUB_SECONDS:
                    scrubbed = time.monotonic()
                    self._drop_stale_drafts()
                    self._store.scrub()
            except MoorlineError as error:
                if not self._closing.is_set():
                    log.warning("Background work will be tried again: %s", error)

    def _serve_owners(self) -> bool:
        """Give each owner one slice, newcomers first. True if any work was done."""
        self._adopt_embedder()
        owners = sorted(self._store.jobs.owners_due(), key=self._last_round.__contains__)
        self._last_round, worked = set(owners), False
        for owner in owners:
            deadline = time.monotonic() + _SLICE_SECONDS
            for job in self._store.jobs.pending(_JOBS_AT_ONCE, owner=owner):
                if self._draining or self._closing.is_set():
                    return worked
                if job.due > time.time():
                    break
                worked |= self._try(job, deadline)
                if time.monotonic() > deadline:
                    break
        return worked

    def _drop_stale_drafts(self) -> None:
        """Their session was deleted, or another process has finished its work."""
        for session in list(self._drafts):
            if not self._store.jobs.pending(1, session):
                self._drafts.pop(session, None)

    def _adopt_embedder(self) -> None:
        # Opening an engine calls no embedder, so a new one is noticed after its first use.
        embedder = self._replicas.services.embedder
        if not self._adopted and (not embedder or embedder.space.name):
            self._store.jobs.adopt_embedder(self._replicas.services.vector_model)
            self._adopted = True

    def _try(self, job: Job, deadline: float) -> bool:
        leases = self._store.leases
        self._give_way()
        try:
            if not (holder := leases.try_take(job.session.id, "work")):
                return False
            with leases.holding(holder):
                self._run(job.session.id, deadline)
        except NotFoundError:
            pass
        except Exception as error:
            if self._closing.is_set():
                return False
            # Only the kind is logged: an error's text may quote the conversation.
            log.warning(
                "Background work failed with %s, and will be retried.", type(error).__name__
            )
            self._store.jobs.settle(job, _retry_time(job), failed=True)
        return True

    def _run(self, session: str, deadline: float | None) -> None:
        """Take at least one step. With no deadline, take them all, in large batches."""
        from moorline.memory.update import summary_pending

        # Read under the lease, since another process may have just done the job.
        for job in self._store.jobs.pending(1, session):
            replica = self._replicas.of(job.session)
            embedder = replica.services.embedder
            try:
                for _ in self._steps(replica, draining=deadline is None):
                    if deadline is None:
                        continue
                    if time.monotonic() > deadline or self._draining or self._closing.is_set():
                        return self._store.jobs.settle(job, time.time())
                    self._give_way()
                unfinished = bool(embedder and not embedder.ready)
            except ModelError as error:
                log.warning("Recall has words alone for some turns: %s", error.summary)
                unfinished = True
            with replica.read():
                idle_at = replica.info.active + self._routine.idle_seconds
            if unfinished:
                self._store.jobs.settle(job, _retry_time(job), failed=True)
            else:
                due = max(idle_at, time.time() + _RETRY_SECONDS)
                self._store.jobs.settle(job, due if summary_pending(replica) else None)
        return None

    def _steps(self, replica: Replica, draining: bool) -> Iterator[None]:
        # A program that only reads is spared loading all this.
        from moorline.memory.update import update_memories

        def is_wanted() -> bool:
            return bool(self._foreground) and not (draining or self._overdue)

        def pause() -> None:
            if is_wanted():
                self._give_way()

        routine, embedder = self._routine, replica.services.embedder
        if embedder and not (embedder.wait() if draining else embedder.ready):
            embedder = None
        with replica.read():
            idle = draining or time.time() >= replica.info.active + routine.idle_seconds
            is_chat = replica.info.kind == "chat"
        while is_chat and update_memories(
            replica,
            model=routine.model,
            embedder=embedder,
            summary_every=routine.summary_every,
            idle=idle,
            batch=self._batch(draining),
            pause=pause,
        ):
            yield
        tokens = _DRAINING_BATCH_TOKENS if draining else _BATCH_TOKENS
        drafts = self._drafts.setdefault(replica.info.id, {})
        while embedder and embed_batch(replica, embedder, tokens, drafts):
            yield
        self._drafts.pop(replica.info.id, None)
        while mark_topics(replica, routine.drift_threshold, self._batch(draining), is_wanted):
            yield

    def _batch(self, draining: bool) -> int:
        """A step ends with the session locked, so steps are short while callers are about."""
        about = time.monotonic() < self._foreground_ended + _CALLERS_ABOUT_SECONDS
        return _DRAINING_MESSAGES if draining else _FEW_MESSAGES if about else _MESSAGES

    def _give_way(self) -> None:
        deadline = time.monotonic() + _LONGEST_DEFERRAL
        while (now := time.monotonic()) < deadline and (
            self._foreground or now < self._foreground_ended + _QUIET_SECONDS
        ):
            if self._closing.wait(4 * _QUIET_SECONDS):
                break
        self._overdue = now >= deadline


def _retry_time(job: Job) -> float:
    return time.time() + min(_RETRY_SECONDS * 2.0 ** min(job.failures, 10), _LONGEST_RETRY)
