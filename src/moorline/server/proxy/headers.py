"""What a request's headers ask for, what is passed on, and what a response's headers report."""

import base64
import hashlib
import json
import string
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote_to_bytes

from fastapi import HTTPException

from moorline import Exchange, Request, limits
from moorline.phrases.problems import Problem
from moorline.server.access import Caller
from moorline.wire import Body, is_no_value

# Providers' options. Nothing else is passed on: Open WebUI's headers hold names and addresses.
_OPTIONS = ("anthropic-", "openai-beta", "http-referer", "x-title", "x-openrouter-", "user-agent")
_ACCOUNT = ("openai-organization", "openai-project")
_REPORTS = (
    *("content-type", "retry-after", "x-should-retry", "x-request-id", "request-id"),
    *("x-ratelimit-", "openai-processing-ms", "openai-version", "anthropic-ratelimit-"),
)
_SESSION = ("x-moorline-session", "x-openwebui-chat-id")
_LONGEST_NOTE = 600
_READABLE = " " + string.punctuation.replace("%", "")


def request_from(body: Body, headers: Mapping[str, str], caller: Caller) -> Request:
    def given(*names: str) -> str:
        raw = (headers.get(name, "").encode("latin-1") for name in names)
        values = (unquote_to_bytes(value).decode(errors="replace").strip() for value in raw)
        # A template that the client did not fill in would give all its chats, or users, one name.
        return next((value for value in values if not is_no_value(value)), "")

    if (messages := body.messages) is None:
        raise HTTPException(400, "`messages` must be a list of objects.")
    budget, history = given("x-moorline-budget"), given("x-moorline-history").lower()
    if budget and not (budget.isascii() and budget.isdigit() and len(budget) < 10):
        raise HTTPException(400, "X-Moorline-Budget must be a whole number of tokens.")
    if history not in ("", "full", "new"):
        raise HTTPException(400, 'X-Moorline-History must be "full" or "new".')
    knowledge = dict.fromkeys(
        filter(None, map(str.strip, given("x-moorline-knowledge").split(",")))
    )
    user = given("x-openwebui-user-id") or _subject(given("x-openwebui-user-jwt"))
    user = _name(user or body.end_user or "")
    meant_to_name = "x-openwebui-user-id" in headers and not user
    name = _name(given(*_SESSION))
    if history == "new" and not name and any(map(headers.get, _SESSION)):
        raise HTTPException(400, Problem.SESSION_NAME_UNFILLED())
    return Request(
        body=body,
        messages=messages,
        tools=body.tools,
        model=body.model,
        reply_limit=body.reply_limit,
        owner=caller.owner,
        credential=caller.credential,
        grant=caller.grant,
        user=user,
        user_missing=meant_to_name or bool(user and is_no_value(user)),
        name=name,
        project=_name(given("x-moorline-project")) or None,
        knowledge=tuple(knowledge) or caller.knowledge or None,
        budget=int(budget) if budget else caller.budget,
        only_new=history == "new",
        side_call=bool(given("x-moorline-task", "x-openwebui-task")),
        idempotency_key=given("idempotency-key", "x-idempotency-key"),
        retried=given("x-stainless-retry-count") not in ("", "0"),
    )


def for_upstream(
    headers: Mapping[str, str], caller: Caller, key: str, via: str
) -> list[tuple[bytes, bytes]]:
    # The server's key is billed to the server's own account.
    passed = _OPTIONS if caller.own_key is None else _OPTIONS + _ACCOUNT
    chosen = {name: value for name, value in headers.items() if name.startswith(passed)}
    chosen |= {"content-type": "application/json", "via": via}
    if key:
        chosen["authorization"] = f"Bearer {key}"
    return [(name.encode(), value.encode("latin-1", "replace")) for name, value in chosen.items()]


def for_client(headers: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    decoded = ((name.decode().lower(), value.decode("latin-1")) for name, value in headers)
    return {name: value for name, value in decoded if name.startswith(_REPORTS)}


def report(exchange: Exchange) -> dict[str, str]:
    found = {
        "X-Moorline-Tokens-Before": str(exchange.outgoing.tokens_before),
        "X-Moorline-Tokens-After": str(exchange.outgoing.tokens_after),
    }
    if session := exchange.session:
        found["X-Moorline-Session"] = quote(session.name, safe=_READABLE)
        found["X-Moorline-Session-Id"] = session.id
    if exchange.repeats:
        found["Idempotent-Replayed"] = "true"
    elif exchange.failure:
        found["X-Moorline-Fallback"] = _note(exchange.failure)
    elif not (session and exchange.is_assembled):
        found["X-Moorline-Side-Call"] = "true"
    else:
        found["X-Moorline-Trace"] = f"/v1/traces/{session.id}/{exchange.question.id}"
    if exchange.outgoing.notes:
        found["X-Moorline-Notes"] = _note(" ".join(exchange.outgoing.notes))
    return found


def _note(text: str) -> str:
    return quote(" ".join(text[:_LONGEST_NOTE].split()), safe=_READABLE, errors="replace")


def _subject(jwt: str) -> str:
    """Its signature goes unchecked: whoever holds the API key may name any end user anyway."""
    if not jwt:
        return ""
    try:
        return str(json.loads(base64.urlsafe_b64decode(jwt.split(".")[1] + "=="))["sub"])
    except (ValueError, LookupError, TypeError):
        raise HTTPException(400, "X-OpenWebUI-User-Jwt does not name a user.") from None


def _name(value: object) -> str:
    """A name that the store would refuse stands for itself as a hash, since upstreams take any."""
    name = str(value)
    if len(name) <= limits.NAME_CHARACTERS and name.isprintable():
        return name
    return hashlib.sha256(ascii(name).encode()).hexdigest()
