"""Who is calling, and which key goes upstream for them."""

import hmac
import ipaddress
from dataclasses import dataclass, field, replace
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from moorline import Grant
from moorline.phrases.problems import Problem
from moorline.server.guard import host_of, named_hosts
from moorline.server.state import Shared, State
from moorline.settings import LOCAL_OWNER
from moorline.upstream import Endpoint

_FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip")


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    owner: str
    credential: str = ""
    """Empty with a Moorline token; otherwise a keyed hash of the caller's own key."""
    own_key: str | None = field(default=None, repr=False)
    """The caller's own API key, "" if they sent none; None with a Moorline token."""
    budget: int | None = None
    knowledge: tuple[str, ...] = ()
    grant: Grant = field(default_factory=Grant)
    admin: bool = False

    def endpoint(self, server: Endpoint) -> Endpoint:
        """Where this caller's requests go, with the key to send. An empty key means none."""
        if self.own_key is None:
            return server
        # A password in the address is the server's key too.
        return replace(server, base_url=server.shown_url, key=self.own_key)


def holder_of(state: State, token: str) -> Caller | None:
    if hmac.compare_digest(token.encode(errors="replace"), state.token.encode(errors="replace")):
        return Caller(owner=LOCAL_OWNER, admin=True)
    if found := state.engine.tokens.find(token):
        return Caller(
            owner=found.owner,
            budget=found.budget,
            knowledge=found.knowledge,
            grant=Grant(found.project, found.personal),
            admin=found.admin,
        )
    return None


def cookie_name(request: Request) -> str:
    """Browsers share cookies between a host's ports, and each port may be another store."""
    return f"moorline_{request.url.port or 0}"


def api_caller(request: Request, state: Shared) -> Caller:
    """Stored data always needs a token."""
    token = _bearer(request) or request.cookies.get(cookie_name(request), "")
    if caller := holder_of(state, token):
        return caller
    raise _unauthorized(Problem.TOKEN_NEEDED())


def proxy_caller(request: Request, state: Shared) -> Caller:
    state.loops.refuse_returning(request.headers)  # First, or a loop would pass for a wrong key.
    key = _bearer(request)
    if caller := holder_of(state, key):
        return caller
    if key.startswith(state.engine.tokens.PREFIX):
        raise _unauthorized(Problem.TOKEN_UNKNOWN())
    if not _is_direct(request, state):
        raise _unauthorized(Problem.TOKEN_NEEDED_FROM_AFAR())
    credential = state.engine.tokens.credential(key)
    return Caller(owner=LOCAL_OWNER, credential=credential, own_key=key)


ProxyCaller = Annotated[Caller, Depends(proxy_caller)]


def _bearer(request: Request) -> str:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def _is_direct(request: Request, state: State) -> bool:
    """Whether the caller is on this machine, and is not a proxy for someone who is not."""
    try:
        peer = ipaddress.ip_address(request.client.host if request.client else "")
    except ValueError:
        return False
    return (
        (getattr(peer, "ipv4_mapped", None) or peer).is_loopback
        and not any(name.startswith(_FORWARDING) for name in request.headers)
        and host_of(request.headers.get("host", "")) not in named_hosts(state.engine.settings)
    )


def _unauthorized(message: str) -> HTTPException:
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
