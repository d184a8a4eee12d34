"""How every HTTP client reaches a host: by the environment's proxy, or directly on this machine."""

from typing import Any, NoReturn

import httpx2
from httpx2._utils import get_environment_proxies

_THIS_MACHINE = ("localhost", "*.localhost", "127.0.0.0/8", "[::1]", "0.0.0.0", "[::]")


def client(*, transport: dict[str, Any] | None = None, **options: Any) -> httpx2.Client:
    """`transport` holds the options of `HTTPTransport`, such as `limits`."""
    return httpx2.Client(**_routes(httpx2.HTTPTransport, transport or {}), **options)


def async_client(*, transport: dict[str, Any] | None = None) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(**_routes(httpx2.AsyncHTTPTransport, transport or {}))


def _routes(kind: type[Any], options: dict[str, Any]) -> dict[str, Any]:
    def through(proxy: str) -> Any:
        try:
            # Desktops write a SOCKS 5 proxy as socks://, which httpx does not know.
            return kind(proxy=proxy.replace("socks://", "socks5://", 1), **options)
        except (ValueError, httpx2.InvalidURL):
            # Only the requests that need this proxy fail, and not the whole client.
            return httpx2.MockTransport(_refuse)

    mounts = {hosts: proxy and through(proxy) for hosts, proxy in get_environment_proxies().items()}
    direct = {f"all://{host}": None for host in _THIS_MACHINE}
    return {"transport": kind(**options), "mounts": mounts | direct}


def _refuse(request: httpx2.Request) -> NoReturn:
    raise httpx2.ConnectError(
        "the proxy in http_proxy, https_proxy or all_proxy is not an http, https or socks5 address",
        request=request,
    )
