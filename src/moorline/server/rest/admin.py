"""The model's settings, and tokens for further owners."""

from contextlib import closing, nullcontext, suppress
from datetime import UTC, datetime

from pydantic import Field
from typing_extensions import TypedDict

import moorline
from moorline import limits
from moorline.errors import InvalidInputError, ModelError
from moorline.server.failures import Coding, coding
from moorline.server.rest.prompts import Budget
from moorline.server.rest.routing import (
    ADMIN_ONLY,
    Body,
    Limit,
    Offset,
    Page,
    Signed,
    new_router,
    page_of,
)
from moorline.server.state import Shared, State
from moorline.upstream import Endpoint
from moorline.wire import said

router = new_router("settings")

_TEST_SECONDS = 30


class Settings(TypedDict):
    base_url: str | None
    model: str | None
    has_key: bool
    ready: bool
    budget: int
    editable: bool


class ModelChoice(Body):
    base_url: str | None = Field(default=None, max_length=2000, description="By default OpenAI's.")
    model: str | None = Field(default=None, max_length=limits.NAME_CHARACTERS)
    api_key: str | None = Field(
        None,
        max_length=10_000,
        description="Left out, the current key is kept, unless the address differs.",
    )


class ConnectionTest(Coding):
    """`code` is empty if it is `ok`."""

    ok: bool
    message: str
    models: list[str]


class NewToken(Body):
    owner: str
    name: str = ""
    budget: Budget = None
    project: str | None = None
    knowledge: tuple[str, ...] = Field((), max_length=limits.TAGS)
    personal: bool = Field(False, description="For one person: its project needs no end user.")
    admin: bool = Field(False, description="It may manage tokens and choose the upstream.")


class Token(TypedDict):
    id: str
    owner: str
    name: str
    created: datetime
    budget: int | None
    project: str | None
    knowledge: list[str]
    personal: bool
    admin: bool


class MadeToken(Token):
    token: str


@router.get("/settings")
def get_settings(caller: Signed, state: Shared) -> Settings:
    """The key is never given back. Only an administrator sees the address."""
    endpoint = state.engine.upstream.current()
    return {
        "base_url": endpoint.shown_url if caller.admin else None,
        "model": endpoint.model,
        "has_key": bool(endpoint.key),
        "ready": state.engine.upstream.follow(),
        "budget": state.engine.budget if caller.budget is None else caller.budget,
        "editable": caller.admin,
    }


@router.put("/settings", dependencies=ADMIN_ONLY)
def save_settings(given: ModelChoice, caller: Signed, state: Shared) -> Settings:
    """For the page and the proxy alike, in every process, and across restarts."""
    _proposed(given, state)
    state.engine.upstream.save(given.base_url, given.model, given.api_key)
    return get_settings(caller, state)


@router.post("/settings/test", dependencies=ADMIN_ONLY)
def test_settings(given: ModelChoice, state: Shared) -> ConnectionTest:
    """List the endpoint's models and, given one, ask it for a word. Nothing is saved."""
    names: list[str] = []
    try:
        model = state.engine.upstream.client(_proposed(given, state))
        model.retries, model.timeout = 0, _TEST_SECONDS
        with closing(model):
            # Some endpoints answer without listing their models.
            with suppress(ModelError) if model.name else nullcontext():
                names = list(map(str, model.models()))
            if model.name:
                # Providers disagree on how a reply's length is limited, so it is cut off instead.
                with model.stream([said("user", "Say OK.")]) as stream:
                    next(stream, None)
    except (InvalidInputError, ModelError) as error:
        return {"ok": False, "message": str(error), "models": names, **coding(error.phrase)}
    message = f"{model.name} answered." if model.name else "Connected."
    return {"ok": True, "message": message, "models": names, "code": "", "arguments": {}}


@router.get("/tokens", dependencies=ADMIN_ONLY)
def list_tokens(state: Shared, cursor: Offset = 0, limit: Limit = 200) -> Page[Token]:
    return page_of(list(map(_shape, state.engine.tokens.list())), cursor, limit)


@router.post("/tokens", status_code=201, dependencies=ADMIN_ONLY)
def make_token(given: NewToken, state: Shared) -> MadeToken:
    """The token is shown this once. Its holder spends the server's upstream key."""
    secret, token = state.engine.tokens.make(**dict(given))
    return {**_shape(token), "token": secret}


@router.delete("/tokens/{token}", status_code=204, dependencies=ADMIN_ONLY)
def revoke_token(token: str, state: Shared) -> None:
    """By its id. The owner's sessions stay."""
    state.engine.tokens.revoke(token)


def _proposed(given: ModelChoice, state: State) -> Endpoint:
    """Raises `InvalidInputError` for a choice that is unfit, or is this server itself."""
    endpoint = state.engine.upstream.proposed(given.base_url, given.model, given.api_key)
    state.loops.refuse_address(endpoint.url)
    return endpoint


def _shape(token: moorline.Token) -> Token:
    return {
        "id": token.id,
        "owner": token.owner,
        "name": token.name,
        "created": datetime.fromtimestamp(token.created, UTC),
        "budget": token.budget,
        "project": token.project,
        "knowledge": list(token.knowledge),
        "personal": token.personal,
        "admin": token.admin,
    }
