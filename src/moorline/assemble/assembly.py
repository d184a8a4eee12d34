"""Assembly: a view, a policy and a question in; messages and their trace out."""

from collections.abc import Sequence
from dataclasses import replace

from moorline.assemble.context import Context
from moorline.assemble.draft import Draft
from moorline.assemble.frame import Frame
from moorline.assemble.linked import dependency_ranks
from moorline.assemble.overview import document_asked_about
from moorline.assemble.packing import Packer
from moorline.assemble.pieces import Layout, Piece
from moorline.assemble.render import SECTIONS, render, section_of, wording_of
from moorline.assemble.request import DEFAULT_BUDGET, Request, Sources
from moorline.assemble.standing import without_left_task
from moorline.assemble.trace import Trace
from moorline.assemble.turns import deliverable
from moorline.assemble.wording import is_chinese
from moorline.errors import WindowError
from moorline.graph.graph import Graph
from moorline.graph.node import Cut
from moorline.graph.visibility import View
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.text.tokens import Tokenizer, fitting_length
from moorline.wire import (
    MESSAGE_OVERHEAD,
    REPLY_OVERHEAD,
    SYSTEM_ROLES,
    Message,
    data_tokens,
    message_tokens,
    plain,
    text_of,
)

WINDOW_SHARE = 0.8
_REMINDER_TOKENS, _REMINDER_FRAMING = 60, 12
# Callers who count a prompt themselves charge the question's overhead to the budget.
_SLACK = MESSAGE_OVERHEAD + REPLY_OVERHEAD
_LANGUAGE_TURNS = 4


def assemble(
    frame: Frame, view: View, sources: Sources, request: Request, count: Tokenizer
) -> Context:
    """A pure function of its arguments."""
    view = without_left_task(view, frame)
    base = Layout(
        system=request.system or (),
        tools=request.tools,
        question=frame.question,
        chinese=_in_chinese(frame),
    )
    tools = data_tokens(request.tools, count) if request.tools else 0
    given = {"system": sum(message_tokens(m, count) - MESSAGE_OVERHEAD for m in base.system)}
    given = {name: size for name, size in (given | {"tools": tools}).items() if size}

    def fixed_draft() -> Draft:
        draft = Draft(count, wording_of(base), view.around.corrections)
        for piece in _fixed_pieces(frame, request):
            draft.put_fixed(piece)
        return draft

    def rendered(layout: Layout) -> tuple[list[Message], int]:
        messages = render(layout)
        messages = request.mask(messages) if request.mask else messages
        known = {id(piece.node.message): piece.node.tokens for piece in layout.pieces}
        sizes = (known.get(id(message)) or message_tokens(message, count) for message in messages)
        return messages, sum(sizes) + tools + REPLY_OVERHEAD

    draft = fixed_draft()
    fixed_pieces = _in_order(draft.pieces, frame)
    fixed = rendered(replace(base, listed=fixed_pieces))[1]
    _check_window(fixed, given, fixed_pieces, request)

    overview = (
        document_asked_about(frame, view, sources) if request.policy.share("linked") else None
    )
    nominal = DEFAULT_BUDGET if request.budget is None else request.budget
    budget, notes = _budget(request, nominal, fixed, overview[0].tokens if overview else 0)
    room = int(budget / max(request.scale, 1))
    base.reminder = _reminder(request, frame, count)

    packer = Packer(frame, view, sources, request, room, nominal, overview)
    reminded = count(base.reminder) + _REMINDER_FRAMING if base.reminder else 0

    def pack(draft: Draft, squeeze: int) -> Cut:
        left = max(room - squeeze, 0)
        base.reminder = base.reminder if reminded <= left else ""
        return packer.pack(draft, left - reminded * bool(base.reminder))

    def fitted() -> tuple[Layout, Sequence[Piece], Cut, list[Message], int]:
        """Packing goes by estimates, so the result is counted, and packed tighter if it is over."""
        packed, squeeze = draft, 0
        cut = pack(packed, squeeze)
        while True:
            layout = replace(base, listed=_in_order(packed.pieces, frame))
            layout.intact = _is_intact(layout, frame)
            layout.verbatim = layout.intact and request.verbatim
            messages, tokens = rendered(layout)
            over = tokens - fixed - room + (0 if layout.intact else _SLACK)
            if over <= 0 or squeeze >= room:
                return layout, packed.refused, cut, list(map(plain, messages)), tokens
            if not packed.drop_weakest(over):
                squeeze += max(over, squeeze // 2)
                cut = pack(packed := fixed_draft(), squeeze)

    history_tokens = _history_tokens(frame, base, sum(given.values()))
    untouched = request.verbatim and not (request.mask or base.reminder)
    if untouched and (cut := packer.cut_of_path_alone()):
        # An agent sends its whole run at each step, and looking at every turn again would add up.
        layout = replace(base, listed=fixed_pieces, whole_path=list(frame.path), verbatim=True)
        messages = [*base.system, *(node.message for node in layout.whole_path)]
        refused: Sequence[Piece] = ()
        tokens = history_tokens
    else:
        layout, refused, cut, messages, tokens = fitted()
    trace = Trace(
        policy=request.policy.name,
        budget=budget,
        tokens=tokens,
        fixed=min(fixed, tokens),
        given=given,
        history_tokens=history_tokens,
        notes=[*notes, *packer.notes, *sources.notes],
        rewrite=sources.rewrite,
        layout=layout,
        refused=refused,
        view=view,
    )
    return Context(messages, trace, cut, sources.drift)


def _fixed_pieces(frame: Frame, request: Request) -> list[Piece]:
    pieces = []
    if request.system is None:
        distinct = {node.content: node for node in reversed(frame.system)}
        pieces += [
            Piece("fixed", node, "turns", Reason.SYSTEM_PROMPT()) for node in distinct.values()
        ]
    if frame.question:
        pieces.append(Piece("fixed", frame.question, "turns", Reason.QUESTION()))
    why = Reason.NEWEST_CALLS()
    return pieces + [Piece("fixed", node, "turns", why) for node in deliverable(frame.newest)]


def _check_window(fixed: int, given: dict[str, int], pieces: list[Piece], request: Request) -> None:
    if not request.window or fixed * request.scale <= request.window:
        return
    names = {"system": "the system prompt", "tools": "the tool definitions"}
    parts = {names[name]: size for name, size in given.items()}
    for piece in pieces:
        parts[piece.why] = parts.get(piece.why, 0) + piece.tokens
    name = max(parts, key=parts.__getitem__, default="the message overhead")
    raise WindowError(
        f"the model's window is {request.window:,} tokens, and what cannot be left out takes "
        f"{round(fixed * request.scale):,}; the largest part is {name}, at "
        f"{round(parts.get(name, fixed) * request.scale):,}"
    )


def _budget(request: Request, nominal: int, fixed: int, document: int) -> tuple[int, list[Phrase]]:
    notes = []
    if request.scale > 1:
        notes.append(Reason.MODEL_COUNTS_MORE(scale=request.scale))
    if not request.window:
        return nominal, notes
    reserve = min(request.reserve, request.window // 2)
    most = max(int(WINDOW_SHARE * (request.window - reserve - fixed * request.scale)), 0)
    if request.budget is None and document and nominal < document * request.scale * 1.25 <= most:
        raised = min(most, nominal + int(document * request.scale))
        return raised, [*notes, Reason.BUDGET_RAISED()]
    if most < nominal:
        notes.append(Reason.BUDGET_LOWERED(window=request.window))
    return min(nominal, most), notes


def _reminder(request: Request, frame: Frame, count: Tokenizer) -> str:
    reminder = request.policy.reminder
    if reminder is not True:
        return reminder or ""
    system = [node.message for node in frame.system] if request.system is None else request.system
    rules = "\n".join(map(text_of, system))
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


def _history_tokens(frame: Frame, base: Layout, given: int) -> int:
    new = frame.question.tokens if frame.question and frame.question.seq < 0 else 0
    overhead = MESSAGE_OVERHEAD * len(base.system) + REPLY_OVERHEAD
    return int(frame.path.sizes().sum()) + new + given + overhead
