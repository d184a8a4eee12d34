"""The policy and budget for a request, which follow from what kind of client sent it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from moorline.assemble.assembly import WINDOW_SHARE
from moorline.assemble.policy import PRESETS, Policy, Share
from moorline.assemble.request import DEFAULT_BUDGET
from moorline.graph.node import Node
from moorline.histories.history import Chat, History
from moorline.runtime import Runtime
from moorline.store import calibration
from moorline.store.replica import Replica
from moorline.text.tokens import Tokenizer
from moorline.turn.prompting import Target
from moorline.wire import REPLY_OVERHEAD, Message, data_tokens, has_reasoning, message_tokens


@dataclass(frozen=True, slots=True)
class Plan:
    policy: Policy
    budget: int | None
    target: Target
    sent_tokens: int
    """The size of the request as the client sent it."""


class _Sizes(NamedTuple):
    """In the model's own tokens."""

    given: float
    """The system prompt and tools."""
    sent: float
    stored: float


def plan_for(
    runtime: Runtime,
    replica: Replica,
    chat: Chat,
    history: History,
    nodes: Sequence[Node],
    target: Target,
) -> Plan:
    count = runtime.services.analyse.count
    given = sum(message_tokens(message, count) for message in history.system) + REPLY_OVERHEAD
    given += data_tokens(chat.tools, count) if chat.tools else 0
    sent = sum(_sent_tokens(*pair, count) for pair in zip(history.turns, nodes, strict=True))
    with replica.lock:
        path, info = replica.graph.path(nodes[-1].id), replica.info
        stored = int(path.sizes().sum())
        left_out = not chat.wants_history and any(
            node.role in ("user", "assistant") for node in path.until(path.graph.depth(nodes[0]))
        )
        has_more = bool(info.project or info.knowledge or replica.graph.materials)

    budget = runtime.settings.budget if chat.budget is None else chat.budget
    plan = Plan(runtime.policy, budget, target, given + sent)
    is_agent = bool(chat.tools) and budget is None
    if is_agent or (stored > sent and not (chat.wants_history or left_out)):
        with runtime.store.reading("") as records:
            scale = max(calibration.scale(records, chat.owner, target.name), 1)
        sizes = _Sizes(
            given * scale, (stored if chat.wants_history else sent) * scale, stored * scale
        )
        plan = _for_agent(plan, sizes) if is_agent else _for_chat(plan, sizes, runtime)
    if left_out:
        # The client chose what to leave out. Only where the prompt changes anyway may it return.
        rounds = max(history.roles.count("user") - 1, 1)
        policy = replace(plan.policy, evict="never", window_rounds=rounds)
        if not has_more and sent <= (DEFAULT_BUDGET if plan.budget is None else plan.budget):
            policy = policy.without("task", "facts", "summary", "recall")
        plan = replace(plan, policy=policy)
    return plan


def _for_agent(plan: Plan, sizes: _Sizes) -> Plan:
    """An agent keeps its whole history until the model's window is nearly full."""
    policy, window = PRESETS["agent"], plan.target.window
    room = WINDOW_SHARE * window - sizes.given if window else math.inf
    if sizes.sent > room:
        return replace(plan, policy=policy, budget=max(int(room), 0))
    beside = (share for share in policy.layers if share.layer != "window")
    policy = replace(policy, layers=(Share("window", 1, 1), *beside))
    return _whole(replace(plan, policy=policy), sizes, min(room - sizes.sent, DEFAULT_BUDGET))


def _for_chat(plan: Plan, sizes: _Sizes, runtime: Runtime) -> Plan:
    """Stored calls hold reasoning that the client left out. It is the client's copy that fits."""
    room: float = DEFAULT_BUDGET if plan.budget is None else plan.budget
    if window := plan.target.window:
        reserve = plan.target.reserve or runtime.settings.reserve
        room = min(room, WINDOW_SHARE * (window - reserve - sizes.given))
    return _whole(plan, sizes, room - sizes.sent) if sizes.sent <= room else plan


def _whole(plan: Plan, sizes: _Sizes, spare: float) -> Plan:
    """A budget for the whole path and `spare` more, which is already known to fit the window."""
    budget = math.ceil(sizes.stored + spare)
    return replace(plan, budget=budget, target=replace(plan.target, window=None))


def _sent_tokens(message: Message, node: Node, count: Tokenizer) -> int:
    """The stored count, unless the client dropped the reasoning or still has a deleted text."""
    if node.deleted:
        return message_tokens(message, count)
    if not has_reasoning(node.message):
        return node.tokens
    return message_tokens(message, count, sum(passage.tokens for passage in node.passages))
