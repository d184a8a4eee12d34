"""Catches an upstream that is this server itself: by its address, or when a request returns."""

import ipaddress
import re
import secrets
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from moorline.errors import InvalidInputError
from moorline.phrases.problems import Problem

_MARK = re.compile(r"\bmoorline-[0-9a-f]{16}\b")


class Loops:
    def __init__(self) -> None:
        self._mark = f"moorline-{secrets.token_hex(8)}"
        self.listening: tuple[str, int] | None = None
        """This server's own address, once it is bound."""

    def refuse_address(self, url: str) -> None:
        if self.listening and _leads_to(url, *self.listening):
            raise InvalidInputError(Problem.UPSTREAM_IS_MOORLINE())

    def refuse_returning(self, headers: Headers) -> None:
        """An address says nothing of a reverse proxy that leads back here."""
        if self._mark in _marks(headers):
            raise HTTPException(508, Problem.UPSTREAM_IS_MOORLINE(), {"X-Should-Retry": "false"})

    def via(self, headers: Headers) -> str:
        """For the request that goes on. A loop may pass through several of Moorline's processes.

        Other proxies' entries are left out, since they name the user's own hosts.
        """
        return ", ".join(f"1.1 {mark}" for mark in (*_marks(headers), self._mark))


def _marks(headers: Headers) -> list[str]:
    return _MARK.findall(",".join(headers.getlist("via")))


def _leads_to(url: str, host: str, port: int) -> bool:
    with suppress(OSError, ValueError):
        parts = urlsplit(url)
        if (parts.port or {"http": 80, "https": 443}.get(parts.scheme)) != port:
            return False
        for family, _, _, _, (address, *_) in socket.getaddrinfo(parts.hostname, port):
            if address == host or ipaddress.ip_address(address).is_unspecified:
                return True
            if ipaddress.ip_address(host).is_unspecified and _is_ours(family, str(address)):
                return True
    return False


def _is_ours(family: socket.AddressFamily, address: str) -> bool:
    """Only an address of this machine can be bound."""
    with suppress(OSError), socket.socket(family) as probe:
        probe.bind((address, 0))
        return True
    return False
