"""The Linked layer: what the user wired in, and documents that a question is about as a whole."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from moorline.assemble.draft import LEAST_TOKENS, SECTION_TOKENS, Draft
from moorline.assemble.inputs import Found
from moorline.assemble.pieces import Piece
from moorline.assemble.standing import quoted_size
from moorline.graph.graph import Graph
from moorline.graph.material import outline, spread
from moorline.graph.node import Node
from moorline.graph.visibility import View
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason

UNNUMBERED = 999
"""Stands for a citation's number while packing, until the order is known."""
_KEPT_FOR_EACH_LATER_LINK = 3 * LEAST_TOKENS
_SHARE_FOR_LATER_LINKS = 0.3
_LABEL_TOKENS = 20
_OUTLINE_SHARE = 0.2


def linked_nodes(view: View) -> list[Node]:
    """Nearest and newest first. A link that only leads back to where it began adds nothing."""
    reaches = sorted(view.around.linked.values(), key=lambda reach: (reach.hops, -reach.anchor))
    path = view.path
    return [
        r.node for r in reaches if not (r.node in path and path.graph.depth(r.node) == r.anchor)
    ]


def quoted(node: Node, why: Phrase, session: str = "") -> Piece:
    citation = UNNUMBERED if node.is_material else None
    return Piece("linked", node, "material", why, session=session, citation=citation)


def put_linked(
    draft: Draft,
    view: View,
    nodes: Sequence[Node],
    found: Mapping[str, Sequence[Found]],
    until: int,
) -> None:
    nodes = [node for node in nodes if not draft.holds(node)]
    later = sum(min(quoted_size(node), _KEPT_FOR_EACH_LATER_LINK) for node in nodes)
    for node in nodes:
        later -= min(quoted_size(node), _KEPT_FOR_EACH_LATER_LINK)
        room = until - draft.spent
        kept_back = min(later, int(room * _SHARE_FOR_LATER_LINKS))
        own = min(until, max(until - kept_back, draft.spent + 2 * _KEPT_FOR_EACH_LATER_LINK))
        hops = view.around.linked[node.id].hops
        piece = quoted(node, Reason.LINKED() if hops == 1 else Reason.LINKED_OVER(hops=hops))
        if draft.holds(node) or (node.tokens < 2 * own and draft.put(piece, own)):
            continue
        if room < LEAST_TOKENS or not (
            _put_passages(draft, piece, found.get(node.id, ()), own)
            or draft.put_excerpt(piece, own)
        ):
            draft.refuse(piece, Reason.NEARER_LINKS_FIRST())


def _put_passages(draft: Draft, whole: Piece, relevant: Sequence[Found], until: int) -> bool:
    node, placed = whole.node, False
    for found in relevant:
        passage = node.passages[found.hit.passage]
        piece = quoted(node, Reason.RELEVANT_PASSAGES(reason=whole.why))
        piece.spans, piece.score = ((passage.start, passage.end),), found.hit.score
        if passage.tokens <= until - draft.spent:
            placed |= draft.put(piece, until)
        elif not placed:
            return draft.put_excerpt(piece, until)
    return placed


def put_overview(draft: Draft, document: Node, session: str, until: int) -> int:
    """All of a document, or else its outline and evenly spread passages. Returns the percentage."""
    why = Reason.WHOLE_DOCUMENT()
    if document.tokens < 2 * until and draft.put(quoted(document, why, session), until):
        return 100
    room = until - draft.spent - 2 * SECTION_TOKENS - 2 * _LABEL_TOKENS
    lines = len(outline(document, room // 8))
    while (size := draft.count("\n".join(outline(document, lines)))) > room * _OUTLINE_SHARE > 0:
        lines = lines * 3 // 4
    passages = document.passages
    usual = document.tokens // max(len(passages), 1) + _LABEL_TOKENS
    heading = Piece("linked", document, "material", Reason.OUTLINE(), session=session)
    heading.coverage = 100, lines
    if not draft.put(heading, until):
        return 0
    shown = 0
    for passage in spread(passages, max(room - size, 0) // usual):
        piece = quoted(document, Reason.SPREAD_PASSAGES(), session)
        piece.spans = ((passage.start, passage.end),)
        shown += passage.tokens * draft.put(piece, until)
    percent = round(100 * shown / document.tokens)
    heading.coverage, heading.text = (percent, lines), ""
    return percent


def dependency_ranks(graph: Graph, pieces: Sequence[Piece]) -> dict[str, int]:
    """An order for linked nodes in which each follows what it depends on."""
    nodes = sorted({piece.node.seq: piece.node.id for piece in pieces if not piece.session}.items())
    ids = dict.fromkeys(node_id for _, node_id in nodes)
    needs = {
        node_id: [e.target for e in graph.edges_from(node_id, "depends_on") if e.target in ids]
        for node_id in ids
    }
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError:
        order = list(ids)
    return {node_id: rank for rank, node_id in enumerate(order)}
