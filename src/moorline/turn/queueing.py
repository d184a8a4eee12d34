"""Turns with no explicit parent wait for the one in progress, in this process or another."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from moorline.store.editor import Editor
from moorline.store.leases import WAIT_SECONDS
from moorline.store.replica import Replica


@dataclass(frozen=True, slots=True)
class Waiter:
    """Who a call is made for: its own thread, or an asyncio task that awaits it."""

    identity: object = field(default_factory=threading.current_thread)
    gone: Future[None] = field(default_factory=Future)
    """Done once nobody waits for the result."""


awaiting: ContextVar[Waiter] = ContextVar("awaiting")


def waiter() -> Waiter:
    return awaiting.get(None) or Waiter()


class _BusyError(Exception):
    pass


def _is_mine(replica: Replica) -> bool:
    # A caller who is halfway through a turn would otherwise wait for itself.
    return replica.services.turn_holders.get(replica.info.id) is waiter().identity


class TurnLease:
    """The right to a session's next turn. While it is held, other turns wait."""

    def __init__(self) -> None:
        self._held: tuple[Replica, str] | None = None
        self._lock = threading.Lock()

    def take(self, replica: Replica, gone: Future[None]) -> None:
        """Wait for it. A caller who is `gone` loses its place."""
        if not _is_mine(replica):
            self._held = replica, replica.services.store.leases.take(replica.info.id, "turn", gone)

    def claim(self) -> None:
        """Let the calling thread or task write to the session without waiting for this lease."""
        with self._lock:
            if self._held:
                replica = self._held[0]
                replica.services.turn_holders[replica.info.id] = waiter().identity

    def release(self) -> None:
        with self._lock:
            if self._held:
                (replica, lease), self._held = self._held, None
                replica.services.turn_holders.pop(replica.info.id, None)
                replica.services.store.leases.release(lease)


@contextmanager
def edit_in_turn(replica: Replica) -> Iterator[Editor]:
    leases, deadline = replica.services.store.leases, time.monotonic() + WAIT_SECONDS
    while True:
        try:
            with replica.edit() as editor:
                busy = leases.is_held(editor.records.connection, editor.info.id, "turn")
                if busy and not _is_mine(replica):
                    raise _BusyError
                yield editor
            return
        except _BusyError:
            leases.pause(deadline)
