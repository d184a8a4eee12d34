"""The Recall layer: older turns, passages and the caller's snippets."""

from collections.abc import Collection, Sequence

from moorline.assemble.draft import SECTION_TOKENS, Draft
from moorline.assemble.inputs import Found
from moorline.assemble.linked import UNNUMBERED
from moorline.assemble.pieces import Piece
from moorline.graph.node import Node
from moorline.phrases.reasons import Reason

STRONG = 0.02
"""A hit this likely to be needed may take room from the window."""
_LINE_TOKENS = 8
_REFUSALS_TRACED = 20
_LEAST_LABEL_TOKENS = 2
_MARGIN = 4
"""For estimates that run low, since going over means rendering again."""
_SURE = 0.3


def recall_size(
    found: Sequence[Found], snippets: Sequence[Node], least: float, shown: Collection[int]
) -> int:
    """What the snippets and the hits that score at least `least` would take."""
    size = sum(snippet.tokens + _LINE_TOKENS for snippet in snippets) + sum(
        each.node.passages[each.hit.passage].tokens + _LINE_TOKENS
        for each in found
        if each.hit.score >= least and (each.session or each.node.seq not in shown)
    )
    return size + 2 * SECTION_TOKENS if size else 0


def put_snippets(draft: Draft, snippets: Sequence[Node], until: int) -> None:
    for node in snippets:
        piece = Piece("recall", node, "material", Reason.SNIPPET(), citation=UNNUMBERED)
        if not (draft.holds(node) or draft.put(piece, until) or draft.put_excerpt(piece, until)):
            draft.refuse(piece, Reason.NO_ROOM_FOR_SNIPPET())


def put_recalled(
    draft: Draft, found: Sequence[Found], floor: float, top_k: int, until: int
) -> None:
    placed = refusals = 0
    relevant, outranked = Reason.RELEVANT(), Reason.OUTRANKED()
    until -= _MARGIN
    for rank, each in enumerate(found):
        node, hit = each.node, each.hit
        passage, room = node.passages[hit.passage], until - draft.spent
        hopeless = hit.score < floor or passage.tokens + _LEAST_LABEL_TOKENS > room
        if (hopeless and refusals >= _REFUSALS_TRACED) or draft.holds(node, each.session):
            continue
        piece = Piece("recall", node, "material", relevant, session=each.session, score=hit.score)
        piece.citation = UNNUMBERED if node.is_material else None
        if len(node.passages) > 1:
            piece.spans = ((passage.start, passage.end),)
        if draft.holds_part(piece):
            continue
        if hit.score < floor:
            refusal = Reason.UNDER_FLOOR()
        elif placed == top_k:
            refusal = Reason.PAST_TOP_K()
        elif (passage.tokens < room and draft.put(piece, until, each.corrections)) or (
            not rank
            and hit.score >= _SURE
            and not each.corrections
            and draft.put_excerpt(piece, until)
        ):
            placed += 1
            piece.hit = hit
            continue
        else:
            refusal = outranked
        if (refusals := refusals + 1) <= _REFUSALS_TRACED:
            draft.refuse(piece, refusal)
