"""Turns with no explicit parent wait for the one in progress, in this process or another."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from moorline.live.editor import Editor
from moorline.live.replica import Replica
from moorline.store.leases import WAIT_SECONDS


class _BusyError(Exception):
    pass


def _is_mine(replica: Replica) -> bool:
    # A caller who is halfway through reading a reply would otherwise wait for itself.
    return threading.get_ident() in replica.streaming_threads


def take_turn(replica: Replica) -> str | None:
    """The lease to release when the reply is stored."""
    if _is_mine(replica):
        return None
    return replica.services.store.leases.take(replica.info.id, "turn")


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
