"""The sessions and projects held in memory, under one cap."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Protocol, TypeVar, cast

from moorline.store.catalog import SessionInfo
from moorline.store.replica import Replica, Services


class Held(Protocol):
    """A replica, or something that is built from replicas."""

    @property
    def nbytes(self) -> int: ...

    def draws_on(self, session: str) -> bool: ...


_Held = TypeVar("_Held", bound=Held)
_LEAST_BYTES = 20_000
_SECONDS_BETWEEN_TRIMS = 0.2


class Replicas:
    """Dropping a replica loses nothing: it is read again, and one still in use stays correct."""

    def __init__(self, services: Services, max_bytes: int) -> None:
        self.services = services
        self._max_bytes = max_bytes
        self._held: OrderedDict[Hashable, Held] = OrderedDict()
        self._lock = threading.Lock()
        self._trimmed = 0.0

    @property
    def nbytes(self) -> int:
        with self._lock:
            return sum(map(_size, self._held.values()))

    def of(self, info: SessionInfo) -> Replica:
        return self.hold(info.id, lambda: Replica(self.services, info))

    def passing(self, info: SessionInfo) -> Replica:
        """A replica for one look, which is not kept unless it was held already."""
        held = self._held.get(info.id)
        return held if isinstance(held, Replica) else Replica(self.services, info)

    def forget_derived(self) -> None:
        """One session's cached prompts may quote what another has just deleted."""
        with self._lock:
            for held in self._held.values():
                if isinstance(held, Replica):
                    held.forget_derived()

    def drop(self, session: str | None = None) -> None:
        with self._lock:
            for key, held in list(self._held.items()):
                if session is None or held.draws_on(session):
                    del self._held[key]

    def hold(self, key: Hashable, make: Callable[[], _Held]) -> _Held:
        with self._lock:
            if key not in self._held:
                self._held[key] = make()
            self._held.move_to_end(key)
            if time.monotonic() > self._trimmed + _SECONDS_BETWEEN_TRIMS:
                self._trim()
            return cast(_Held, self._held[key])

    def _trim(self) -> None:
        excess = sum(map(_size, self._held.values())) - self._max_bytes
        while excess > 0 and len(self._held) > 1:
            excess -= _size(self._held.popitem(last=False)[1])
        self._trimmed = time.monotonic()


def _size(held: Held) -> int:
    return _LEAST_BYTES + held.nbytes
