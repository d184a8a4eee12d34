"""How many tokens a prompt may take, and which policy divides them."""

import math
from dataclasses import replace

from moorline.assemble.frame import Frame
from moorline.assemble.inputs import Budget, Fixed
from moorline.assemble.policy import Policy, Share
from moorline.errors import WindowError
from moorline.phrases.problems import Detail, Problem
from moorline.phrases.reasons import Reason
from moorline.turn.locate import Location
from moorline.turn.request import Request
from moorline.turn.resent.matching import upwards
from moorline.turn.runtime import Runtime

DEFAULT_BUDGET = 8000
_WINDOW_SHARE = 0.8
_ASSUMED_WINDOW = 128_000
"""Bounds the stored history that is supplied to an agent whose model's window is unknown."""


def budget_for(
    runtime: Runtime,
    request: Request,
    location: Location,
    frame: Frame,
    fixed: Fixed,
    scale: float,
    document: int,
) -> Budget:
    """`scale` is the model's tokens for each of ours. `document` is the size of one asked about."""
    policy = request.policy or runtime.policy
    chosen = runtime.settings.budget if request.budget is None else request.budget
    asked = DEFAULT_BUDGET if chosen is None else chosen
    window = request.window.tokens if request.window else None
    reserve = min(request.reply_limit or runtime.settings.reserve, (window or 0) // 2)

    def room_beside(tokens: float) -> float:
        return max(int(_WINDOW_SHARE * (window - reserve - tokens)), 0) if window else math.inf

    # In the model's tokens: the system prompt and tools, the stored path, and all that would go.
    at_least_ours = max(scale, 1)
    given = fixed.layout.tokens_before_turns(fixed.given) * at_least_ours
    stored = frame.tokens * at_least_ours
    everything = stored if request.wants_history else location.carried_tokens * at_least_ours
    trimmed = not request.wants_history and _has_earlier_turns(location)
    spare = None
    if request.tools and chosen is None and not request.policy:
        # An agent keeps its whole history until the model's window is nearly full.
        policy, room = policy.for_agent(), _agents_room(request, reserve) - given
        if everything > room:
            chosen = asked = max(int(room), 0)
        else:
            beside = (share for share in policy.layers if share.layer != "window")
            policy = replace(policy, layers=(Share("window", 1, 1), *beside))
            spare = min(room - everything, DEFAULT_BUDGET)
    elif not trimmed and everything < stored and everything <= min(asked, room_beside(given)):
        # Stored calls hold reasoning that the client left out, and it is its copy that must fit.
        spare = min(asked, room_beside(given)) - everything
    if spare is not None:  # The whole path is already known to fit the window.
        asked, window = math.ceil(stored + spare), None
    if trimmed:
        policy = _keeping_trim(policy, location, asked)

    tokens, notes = asked, [Reason.MODEL_COUNTS_MORE(scale=scale)] if scale > 1 else []
    if window:
        _check_window(fixed, window, scale)
        most = int(room_beside(fixed.tokens * scale))
        if chosen is None and asked < document * scale * 1.25 <= most:
            tokens = min(most, asked + int(document * scale))
            notes.append(Reason.BUDGET_RAISED())
        elif most < asked:
            tokens = most
            notes.append(Reason.BUDGET_LOWERED(window=window))
    return Budget(policy, asked, tokens, int(tokens / at_least_ours), notes)


def _agents_room(request: Request, reserve: int) -> float:
    if not request.window:
        return _WINDOW_SHARE * _ASSUMED_WINDOW if request.wants_history else math.inf
    window = request.window.tokens
    return min(_WINDOW_SHARE * window, window - reserve if request.reply_limit else window)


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
