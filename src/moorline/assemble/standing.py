"""The layers that lead a prompt: the task, pins, facts and the summary."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice

from moorline.assemble.draft import LEAST_TOKENS, SECTION_TOKENS, Draft, fair_shares
from moorline.assemble.frame import Frame
from moorline.assemble.pieces import Piece, Place
from moorline.assemble.policy import Demand, Layer
from moorline.graph.memories import Memory
from moorline.graph.node import Node
from moorline.graph.visibility import View
from moorline.phrases.reasons import Reason
from moorline.wire import MESSAGE_OVERHEAD

LAYER_OF: dict[str, Layer] = {"task": "task", "fact": "facts", "summary": "summary"}
_WHY = {"task": Reason.TASK(), "fact": Reason.FACT(), "summary": Reason.SUMMARY()}
_CONSIDERED = 300
_LABEL_TOKENS = 12
_MISSES_BEFORE_GIVING_UP = 8


def standing_memories(view: View, shown: Collection[int]) -> dict[Layer, list[Memory]]:
    """By layer, most binding first, without those whose source is among the `shown` nodes."""

    def is_news(memory: Memory) -> bool:
        return not any(source.seq in shown for source in memory.stated_in)

    return {
        LAYER_OF[kind]: list(islice(filter(is_news, memories), _CONSIDERED))
        for kind, memories in view.around.standing.items()
    }


def without_left_task(view: View, frame: Frame) -> View:
    """Choosing a topic ends an inferred task at once, ahead of the work that records it."""
    graph, around = frame.path.graph, view.around
    chosen = frame.path.last_among(graph.chosen_shifts)
    since = frame.asked_at if frame.chosen_topic else graph.depth(chosen) if chosen else 0
    for task in around.standing["task"]:
        if task.sources and all(graph.depth(source) < since for source in task.sources):
            return replace(view, around=replace(around, standing=around.standing | {"task": []}))
    return view


def quoted_size(node: Node) -> int:
    return node.tokens - MESSAGE_OVERHEAD + (2 if node.kind == "memory" else _LABEL_TOKENS)


def demand_of(nodes: Iterable[Node]) -> Demand:
    size = sum(map(quoted_size, nodes))
    size += 2 * SECTION_TOKENS if size else 0
    return Demand(size, size)


def put_memories(draft: Draft, memories: Iterable[Memory], place: Place, until: int) -> None:
    misses = 0
    for memory in memories:
        if draft.states(memory):
            continue
        piece = Piece(LAYER_OF[memory.type], memory.node, place, _WHY[memory.type])
        if draft.put(piece, until) or (memory.type == "task" and draft.put_excerpt(piece, until)):
            draft.note_quoted(memory)
            continue
        draft.refuse(piece, Reason.PAST_SHARE(layer=piece.layer))
        if (misses := misses + 1) == _MISSES_BEFORE_GIVING_UP:
            return


def put_pins(draft: Draft, pins: Sequence[tuple[Node, str]], until: int) -> None:
    pins = [pin for pin in pins if not draft.holds(*pin)]
    heading = SECTION_TOKENS + MESSAGE_OVERHEAD
    sizes = [quoted_size(node) for node, _ in pins]
    shares = fair_shares(sizes, until - draft.spent - heading)
    for (node, session), size, share in zip(pins, sizes, shares, strict=True):
        if draft.holds(node, session):
            continue
        piece = Piece("pins", node, "system", Reason.PINNED(), session=session)
        own = min(until, draft.spent + max(share, 2 * LEAST_TOKENS) + heading)
        if draft.put(piece, until if share == size else own) or draft.put_excerpt(piece, own):
            heading = 0
        else:
            draft.refuse(piece, Reason.PIN_TOO_LARGE())
