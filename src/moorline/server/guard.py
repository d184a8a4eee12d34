"""What every request passes first: the Host and Origin checks, and the limits on rate and size."""

import asyncio
import ipaddress
import time
from collections import Counter
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from moorline import limits
from moorline.errors import StoreError
from moorline.phrases.problems import Problem
from moorline.server.failures import explain, failure
from moorline.server.metrics import Metrics
from moorline.settings import Settings

# Nobody else can make these names lead here, which is what DNS rebinding takes.
_LOCAL_NAMES = ("localhost", "host.docker.internal", "host.containers.internal")
_MINUTE = 60


def host_of(address: str) -> str:
    """The name in a Host header, an origin or a URL."""
    with suppress(ValueError):
        return urlsplit(address if "//" in address else f"//{address}").hostname or ""
    return ""


def named_hosts(settings: Settings) -> set[str]:
    return set(map(host_of, settings.allowed_hosts)) - {""}


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics
        self._named = named_hosts(settings)
        self._hosts = {*_LOCAL_NAMES, settings.host.lower(), *self._named}
        self._rate_limit = settings.rate_limit
        self._counts: Counter[int] = Counter()
        self._counting_until = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, began, answered = Headers(scope=scope), time.perf_counter(), False

        async def observed(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                route = getattr(scope.get("route"), "name", "none")
                self._metrics.requests.labels(route, message["status"]).inc()
                self._metrics.response_seconds.labels(route).observe(time.perf_counter() - began)
                sent = MutableHeaders(scope=message)
                sent.setdefault("Cache-Control", "no-store")
                sent.setdefault("X-Content-Type-Options", "nosniff")
            await send(message)

        try:
            self._check_source(headers)
            self._count(scope, headers)
            await self._app(scope, _limited(scope, headers, receive), observed)
        except ClientDisconnect:
            pass
        except asyncio.CancelledError:
            # Only shutdown cancels a request, and uvicorn would log it as a crash.
            if not answered:
                await failure(StoreError(Problem.SHUTTING_DOWN()))(scope, receive, observed)
        except Exception as error:
            if answered:
                explain(error)
            else:
                await failure(error)(scope, receive, observed)

    def _check_source(self, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if (name := host_of(host)) not in self._hosts and not _is_address(name):
            raise HTTPException(403, Problem.HOST_REFUSED())
        if origin is None or origin.lower().partition("://")[2] == host:
            return
        # A proxy in front may have rewritten Host, or dropped its port.
        if host_of(origin) not in self._named:
            raise HTTPException(403, Problem.ORIGIN_REFUSED())

    def _count(self, scope: Scope, headers: Headers) -> None:
        if (now := time.monotonic()) >= self._counting_until:
            self._counts.clear()
            self._counting_until = now + _MINUTE
        peer = (scope.get("client") or [""])[0]
        caller = hash((peer, headers.get("authorization") or headers.get("cookie")))
        self._counts[caller] += 1
        if self._counts[caller] > self._rate_limit:
            raise HTTPException(
                429,
                Problem.RATE_LIMITED(limit=self._rate_limit),
                {"Retry-After": str(int(self._counting_until - now) + 1)},
            )


def _is_address(name: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return False


def _limited(scope: Scope, headers: Headers, receive: Receive) -> Receive:
    """Starlette's own limit answers in plain text, and does not say what the limit is."""
    most = limits.UPLOAD_BYTES if scope["path"] == "/api/import" else limits.REQUEST_BYTES
    received = 0

    def check(size: int) -> None:
        if size > most:
            raise HTTPException(413, Problem.BODY_TOO_LARGE(megabytes=most // 2**20))

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        check(received := received + len(message.get("body", b"")))
        return message

    check(int(headers.get("content-length", 0)))
    return counted
