"""What would be sent, what was sent, and why."""

from typing import Annotated, Any, cast

from pydantic import Field
from typing_extensions import TypedDict

import moorline
from moorline import Drift, Options
from moorline.phrases.phrase import Coded
from moorline.server.access import Caller
from moorline.server.rest.routing import Body, Chat, Signed, new_router
from moorline.server.state import Shared, State
from moorline.session import Session

router = new_router("context")

Budget = Annotated[int | None, Field(ge=0, le=10**9)]


class Draft(Body):
    text: str | None = None
    focus: str | None = Field(default=None, description='A node, or "root". By default the head.')
    links: list[str] | None = None
    budget: Budget = None
    topic: str | None = Field(default=None, description='"new", or a topic to go back to.')

    def options(self, caller: Caller) -> Options:
        budget = caller.budget if self.budget is None else self.budget
        return Options(
            focus=self.focus, links=self.links, budget=budget, topic=self.topic, grant=caller.grant
        )


class TraceItem(TypedDict):
    node: str | None
    session: str | None
    source: str
    layer: str | None
    included: bool
    tokens: int
    score: float | None
    why: str
    reason: Coded
    spans: tuple[tuple[int, int], ...] | None
    citation: int | None
    version: int | None
    preview: str


class Trace(TypedDict):
    policy: str
    budget: int
    tokens: int
    fixed: int
    left: int
    history_tokens: int
    layers: dict[str, int]
    rewrite: str
    notes: list[str]
    note_reasons: list[Coded]
    items: list[TraceItem]


class Context(TypedDict):
    messages: list[dict[str, Any]]
    trace: Trace
    drift: Drift | None


class Prompt(TypedDict):
    messages: list[dict[str, Any]]
    trace: Trace
    exact: bool


@router.post("/sessions/{session}/context")
def preview_context(given: Draft, chat: Chat, caller: Signed, state: Shared) -> Context:
    """What `ask` would send. Nothing changes, and the model is not called."""
    found = _preview(given, chat, caller, state)
    drift = found.drift if given.text else None
    return {"messages": found.messages, "trace": cast(Trace, found.trace.to_dict()), "drift": drift}


@router.post("/sessions/{session}/context/why/{node}")
def explain_node(node: str, given: Draft, chat: Chat, caller: Signed, state: Shared) -> TraceItem:
    """Why any node would be in the prompt or out of it."""
    return cast(TraceItem, _preview(given, chat, caller, state).trace.explain(node).to_dict())


@router.get("/sessions/{session}/nodes/{node}/prompt")
def get_prompt(node: str, chat: Chat) -> Prompt:
    """The prompt that a stored reply was given. It is not `exact` once a part of it is deleted."""
    found = chat.prompt(node)
    exact = not any(piece.node.deleted for piece in found.trace.layout.pieces)
    return {"messages": found.messages, "trace": cast(Trace, found.trace.to_dict()), "exact": exact}


def _preview(given: Draft, chat: Session, caller: Caller, state: State) -> moorline.Context:
    state.engine.upstream.prepare_previews()
    return chat.context(given.text or None, **given.options(caller))
