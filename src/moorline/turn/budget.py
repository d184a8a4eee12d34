"""How many tokens a prompt may take, and which policy divides them."""

import math
from dataclasses import dataclass, replace

from moorline.assemble.inputs import Budget, Fixed
from moorline.assemble.policy import Policy, Share
from moorline.errors import WindowError
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Detail, Problem
from moorline.phrases.reasons import Reason
from moorline.turn.clients.matching import upwards
from moorline.turn.locate import Location
from moorline.turn.request import Request
from moorline.turn.runtime import Runtime

DEFAULT_BUDGET = 8000
_WINDOW_SHARE = 0.8
_DOCUMENT_MARGIN = 1.25
_ASSUMED_WINDOW = 128_000
"""Bounds the stored history that is supplied to an agent whose model's window is unknown."""


@dataclass(frozen=True, slots=True)
class Sizes:
    """What a budget depends on, in our own count."""

    fixed: Fixed
    path: int
    """The whole stored path and the question."""
    chosen_material: int
    """Pins, links, snippets, and memories that were set by hand."""
    document: int
    """One that the question is about as a whole, or 0."""
    scale: float
    """The model's tokens for each of ours."""


@dataclass(frozen=True, slots=True)
class _Limit:
    """A model's window, and how much of it is kept for the reply."""

    window: int
    reserve: int

    def room_beside(self, tokens: float) -> int:
        return max(int(_WINDOW_SHARE * (self.window - self.reserve - tokens)), 0)


def budget_for(runtime: Runtime, request: Request, location: Location, sizes: Sizes) -> Budget:
    policy, limit = request.policy or runtime.policy, None
    chosen = runtime.settings.budget if request.budget is None else request.budget
    asked = DEFAULT_BUDGET if chosen is None else chosen
    if window := request.window and request.window.tokens:
        limit = _Limit(window, min(request.reply_limit or runtime.settings.reserve, window // 2))

    # In the model's tokens: the system prompt and tools, the stored path, and all that would go.
    scale, fixed = max(sizes.scale, 1), sizes.fixed
    given, stored = fixed.layout.tokens_before_turns(fixed.given) * scale, sizes.path * scale
    everything = stored if request.history_supplied else location.carried_tokens * scale
    trimmed = not request.history_supplied and _has_earlier_turns(location)
    # Where the whole path is found to fit, the budget is made to hold it and `limit` is dropped.
    if request.tools and chosen is None and not request.policy:
        # An agent keeps its whole history until the model's window is nearly full.
        policy, room = policy.for_agent(), _agents_room(request, limit) - given
        if everything + min(sizes.chosen_material * scale, DEFAULT_BUDGET) > room:
            chosen = asked = max(int(room), 0)
        else:
            beside = (share for share in policy.layers if share.layer != "window")
            policy = replace(policy, layers=(Share("window", 1, 1), *beside))
            spare = min(
                room - everything, DEFAULT_BUDGET + (sizes.document * scale if limit else 0)
            )
            asked, limit = math.ceil(stored + spare), None
    elif everything < stored and not trimmed:
        # Stored calls hold reasoning that the client left out, and it is its copy that must fit.
        room = min(asked, limit.room_beside(given)) if limit else asked
        if everything <= room:
            asked, limit = math.ceil(stored + (room - everything)), None
    if trimmed:
        policy = _keeping_trim(policy, location, asked)

    tokens, notes = _within(limit, asked, sizes, may_rise=chosen is None) if limit else (asked, [])
    notes = [Reason.MODEL_COUNTS_MORE(scale=scale), *notes] if scale > 1 else notes
    return Budget(policy, asked, tokens, int(tokens / scale), notes)


def _within(limit: _Limit, asked: int, sizes: Sizes, may_rise: bool) -> tuple[int, list[Phrase]]:
    _check_window(sizes.fixed, limit.window, sizes.scale)
    most = limit.room_beside(sizes.fixed.tokens * sizes.scale)
    document = sizes.document * sizes.scale
    if may_rise and asked < document * _DOCUMENT_MARGIN <= most:
        return min(most, asked + int(document)), [Reason.BUDGET_RAISED()]
    return (most, [Reason.BUDGET_LOWERED(window=limit.window)]) if most < asked else (asked, [])


def _agents_room(request: Request, limit: _Limit | None) -> float:
    if not limit:
        return _WINDOW_SHARE * _ASSUMED_WINDOW if request.history_supplied else math.inf
    reserve = limit.reserve if request.reply_limit else 0
    return min(_WINDOW_SHARE * limit.window, limit.window - reserve)


def _has_earlier_turns(location: Location) -> bool:
    """Whether the client has left out the first turns of its chat."""
    earlier = upwards(location.replica.graph, location.carried[0].parent)
    return any(node.role in ("user", "assistant") for node in earlier)


def _keeping_trim(policy: Policy, location: Location, budget: int) -> Policy:
    """What a client left out returns only where its prompt has to change anyway."""
    rounds = sum(node.role == "user" for node in location.carried) - 1
    policy, replica = replace(policy, evict="never", window_rounds=max(rounds, 1)), location.replica
    has_more = replica.info.project or replica.info.knowledge or replica.graph.materials
    if has_more or location.carried_tokens > budget:
        return policy
    return policy.without("task", "facts", "summary", "recall")


def _check_window(fixed: Fixed, window: int, scale: float) -> None:
    if fixed.tokens * scale <= window:
        return
    names = {"system": Reason.SYSTEM_PROMPT(), "tools": Detail.TOOL_DEFINITIONS()}
    parts = {names[name]: size for name, size in fixed.given.items()}
    for piece in fixed.layout.listed:
        parts[piece.why] = parts.get(piece.why, 0) + piece.tokens
    name = max(parts, key=parts.__getitem__, default=Detail.MESSAGE_OVERHEAD())
    raise WindowError(
        Problem.WINDOW_TOO_SMALL(
            window=window,
            fixed=round(fixed.tokens * scale),
            part=name,
            tokens=round(parts.get(name, fixed.tokens) * scale),
        )
    )
