"""What was gathered and a budget in; messages and their trace out.

Nothing here embeds, locks, stores or looks anything up.
"""

from collections.abc import Sequence
from dataclasses import replace

from moorline.assemble.context import Context, Trace
from moorline.assemble.draft import Draft
from moorline.assemble.frame import Frame
from moorline.assemble.inputs import Budget, Fixed, Gathered, Meter
from moorline.assemble.linked import dependency_ranks
from moorline.assemble.packing import Packer
from moorline.assemble.pieces import Layout, Piece
from moorline.assemble.policy import Policy
from moorline.assemble.render import (
    SECTIONS,
    deliverable,
    measure_turn,
    render,
    section_of,
    wording_of,
)
from moorline.assemble.wording import is_chinese
from moorline.graph.graph import Graph
from moorline.graph.node import Cut
from moorline.phrases.reasons import Reason
from moorline.text.tokens import Tokenizer, fitting_length
from moorline.wire import (
    MESSAGE_OVERHEAD,
    REPLY_OVERHEAD,
    SYSTEM_ROLES,
    Json,
    Message,
    data_tokens,
    message_tokens,
    plain,
    text_of,
)

_REMINDER_TOKENS, _REMINDER_FRAMING = 60, 12
# Callers who count a prompt themselves charge the question's overhead to the budget.
_SLACK = MESSAGE_OVERHEAD + REPLY_OVERHEAD
_LANGUAGE_TURNS = 4


def fixed_part(
    frame: Frame, system: Sequence[Message] | None, tools: Sequence[Json], meter: Meter
) -> Fixed:
    """A `system` that is given takes the place of the stored system prompt."""
    pieces = []
    if system is None:
        distinct = {node.content: node for node in reversed(frame.system)}.values()
        pieces += [Piece("fixed", node, "turns", Reason.SYSTEM_PROMPT()) for node in distinct]
    if frame.question:
        pieces.append(Piece("fixed", frame.question, "turns", Reason.QUESTION()))
    pieces += [Piece("fixed", n, "turns", Reason.NEWEST_CALLS()) for n in deliverable(frame.newest)]
    layout = Layout(
        _in_order(pieces, frame),
        system=system or (),
        tools=tools,
        question=frame.question,
        chinese=_in_chinese(frame),
    )
    for piece in pieces:
        measure_turn(piece, wording_of(layout), meter.count)
    sizes = {
        "system": sum(message_tokens(m, meter.count) - MESSAGE_OVERHEAD for m in layout.system),
        "tools": data_tokens(tools, meter.count) if tools else 0,
    }
    given = {name: size for name, size in sizes.items() if size}
    return Fixed(layout, given, _rendered(layout, meter)[1] + sizes["tools"])


def assemble(gathered: Gathered, budget: Budget, meter: Meter) -> Context:
    frame, fixed, packer = gathered.frame, gathered.fixed, Packer(gathered, budget)
    base = replace(fixed.layout, reminder=_reminder(budget.policy, fixed.layout, meter.count))
    history_tokens = frame.tokens + fixed.layout.tokens_before_turns(fixed.given)
    refused: Sequence[Piece] = ()
    if gathered.verbatim and not (meter.masked or base.reminder) and packer.sends_path_alone():
        # An agent sends its whole run at each step, and looking at every turn again would add up.
        layout = replace(base, whole_path=list(frame.path), verbatim=True)
        messages = [*base.system, *(node.message for node in layout.whole_path)]
        cut, tokens = Cut(0, (), budget.asked), history_tokens
    else:
        layout, refused, cut, messages, tokens = _fitted(packer, base, meter)
    trace = Trace(
        policy=budget.policy.name,
        budget=budget.tokens,
        tokens=tokens,
        fixed=min(fixed.tokens, tokens),
        given=fixed.given,
        history_tokens=history_tokens,
        notes=[*budget.notes, *packer.notes, *gathered.notes],
        rewrite=gathered.rewrite,
        layout=layout,
        refused=refused,
        view=gathered.view,
    )
    return Context(messages, trace, cut, gathered.verdict)


def _fitted(
    packer: Packer, base: Layout, meter: Meter
) -> tuple[Layout, Sequence[Piece], Cut, list[Message], int]:
    """Packing goes by estimates, so the result is counted, and packed tighter if it is over."""
    frame, fixed, room = packer.gathered.frame, packer.gathered.fixed, packer.budget.room
    reminded = meter.count(base.reminder) + _REMINDER_FRAMING if base.reminder else 0
    squeeze = 0
    while True:
        if reminded > (left := max(room - squeeze, 0)):
            base, reminded = replace(base, reminder=""), 0
        draft = Draft(meter.count, base, packer.gathered.view.around.corrections)
        cut = packer.pack(draft, left - reminded)
        while True:
            layout = replace(base, listed=_in_order(draft.pieces, frame))
            layout.intact = _is_intact(layout, frame)
            layout.verbatim = layout.intact and packer.gathered.verbatim
            messages, tokens = _rendered(layout, meter)
            tokens += fixed.given.get("tools", 0)
            over = tokens - fixed.tokens - room + (0 if layout.intact else _SLACK)
            if over <= 0 or squeeze >= room:
                return layout, draft.refused, cut, list(map(plain, messages)), tokens
            if not draft.drop_weakest(over):
                break
        squeeze += max(over, squeeze // 2)


def _rendered(layout: Layout, meter: Meter) -> tuple[list[Message], int]:
    """The messages, and their size as they will be sent."""
    messages = render(layout)
    known = {id(piece.node.message): piece.node.tokens for piece in layout.pieces}
    sent = meter.masked(messages) if meter.masked else messages
    sizes = (known.get(id(message)) or message_tokens(message, meter.count) for message in sent)
    return messages, sum(sizes) + REPLY_OVERHEAD


def _reminder(policy: Policy, fixed: Layout, count: Tokenizer) -> str:
    if policy.reminder is not True:
        return policy.reminder or ""
    stored = (piece.node.message for piece in fixed.listed if piece.node.role in SYSTEM_ROLES)
    rules = "\n".join(map(text_of, (*fixed.system, *stored)))
    length = fitting_length(rules, _REMINDER_TOKENS, count)
    return rules if length == len(rules) else f"{rules[:length]}…"


def _in_chinese(frame: Frame) -> bool:
    """Judged by the opening turns, so that headings do not change under a provider's cache."""
    opening = frame.path.until(_LANGUAGE_TURNS + 1)
    spoken = [node for node in (*opening, frame.question) if node and node.role == "user"]
    return is_chinese("".join(node.content[:200] for node in spoken[:2] if node.sendable))


def _in_order(pieces: Sequence[Piece], frame: Frame) -> list[Piece]:
    """As they will be read, with documents numbered in that order."""
    graph: Graph = frame.path.graph
    ranks = dependency_ranks(graph, [piece for piece in pieces if piece.layer == "linked"])

    def place(piece: Piece) -> tuple[float, ...]:
        node, offset = piece.node, piece.spans[0][0] if piece.spans else -1
        if piece.place == "turns":
            depth = frame.asked_at if node is frame.question else graph.depth(node)
            return (0 if node.role in SYSTEM_ROLES else 2, depth)
        part = (1,) if piece.place == "system" else (2, frame.asked_at - 0.5)
        section = SECTIONS.index(section_of(piece))
        if piece.layer == "linked":
            return (*part, section, ranks.get(node.id, -1), node.seq, offset)
        return (*part, section, node.at.timestamp(), node.created, node.seq, offset)

    ordered = sorted(pieces, key=place)
    for number, piece in enumerate((piece for piece in ordered if piece.citation), 1):
        piece.citation = number
    return ordered


def _is_intact(layout: Layout, frame: Frame) -> bool:
    if not layout.only_whole_turns:
        return False
    sent = {piece.node.seq for piece in layout.pieces}
    missing = (node for node in frame.path.backwards() if node.seq not in sent)
    return all(node.role in SYSTEM_ROLES and node.sendable for node in missing)
