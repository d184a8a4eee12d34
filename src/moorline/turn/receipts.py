"""A prompt as references to nodes, from which it can be rendered again.

An agent's prompt holds all its earlier steps, so a row for each would grow with the square of the
run. Plain turns are written as stretches of the path instead, which compress to almost nothing.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any

from moorline.assemble.context import Context, Trace
from moorline.assemble.pieces import Layout, Piece
from moorline.assemble.render import measure_turn, render, wording_of
from moorline.errors import NotFoundError
from moorline.graph.graph import Graph
from moorline.graph.node import Node
from moorline.graph.times import parse_time
from moorline.graph.visibility import View, view_from
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Problem
from moorline.phrases.reasons import Reason
from moorline.store import receipts
from moorline.store.receipts import Receipt
from moorline.store.replica import Replica
from moorline.text.tokens import Tokenizer
from moorline.turn.masking import Mask
from moorline.wire import plain, roleless

_PIECE_FIELDS = (
    *("layer", "place", "why", "spans", "session", "score"),
    *("outdated", "coverage", "citation", "tokens"),
)
_TRACE_FIELDS = ("budget", "fixed", "given", "history_tokens")
_LAYOUT_FIELDS = ("chinese", "intact", "verbatim")
_SKIPPED, _FIRST_CODE = " ", ord("a")


def receipt_of(trace: Trace, graph: Graph) -> Receipt:
    layout = trace.layout
    loose = [piece.node for piece in layout.listed if piece.node.seq < 0]

    def row(piece: Piece) -> list[Any]:
        node = piece.node
        seq = node.seq if node.seq >= 0 else -1 - loose.index(node)
        fields = {name: getattr(piece, name) for name in _PIECE_FIELDS}
        return [seq, node.version, *(fields | {"why": piece.why.to_dict()}).values()]

    rows: list[Any] = []
    for is_plain, group in groupby(layout.listed, _is_plain_turn):
        pieces = list(group)
        rows += [_stretch(pieces, graph)] if is_plain else map(row, pieces)
    record = {
        "pieces": rows,
        "refused": [row(piece) for piece in trace.refused if piece.node.seq >= 0],
        "question": layout.question and layout.question.seq,
        "trace": {name: getattr(trace, name) for name in _TRACE_FIELDS}
        | {"notes": [note.to_dict() for note in trace.notes]},
        "layout": {name: getattr(layout, name) for name in _LAYOUT_FIELDS},
    }
    if layout.whole_path:
        edited = [[node.seq, node.version] for node in layout.whole_path if node.version > 1]
        record["whole_path"] = {"edited": edited}
    attachment = {
        "system": list(layout.system),
        "tools": list(layout.tools),
        "reminder": layout.reminder,
        "snippets": [[node.content, node.title, node.at.isoformat()] for node in loose],
    }
    return Receipt(trace.policy, trace.tokens, record, attachment, trace.rewrite)


def past_prompt(replica: Replica, reply_id: str) -> Context:
    """The prompt that a stored reply really had."""
    store, analyse = replica.services.store, replica.services.analyse
    with replica.read(), store.reading(replica.info.id) as records:
        reply = replica.graph[reply_id]
        if not (receipt := receipts.load(records, reply.seq)):
            raise NotFoundError(Problem.NO_RECORDED_PROMPT())
        gone = Node(kind="doc", message={}, at=reply.at, deleted=True)

        @cache
        def fetch(session: str, seq: int, version: int) -> Node:
            holder = replace(records, session=session) if session else records
            node = (holder.node(seq) if session else replica.graph.nodes[seq]) or gone
            if node.deleted or node.version == version:
                return node
            return analyse(holder.as_of(node, version))

        context = _context(receipt, fetch, view_from(replica.path(reply.parent)), analyse.count)
        mask = Mask(store.vault if reply.metadata.get("masked") else None, replica)
        return replace(context, messages=mask.hide(context.messages))


def _context(
    receipt: Receipt, fetch: Callable[[str, int, int], Node], view: View, count: Tokenizer
) -> Context:
    """`fetch` gives a session's node at a version. What has since been deleted shows as such."""
    record, attached, path = receipt.layout, dict(receipt.attachment), view.path
    snippets = [
        Node(kind="doc", message=roleless(text), title=title, at=parse_time(at))
        for text, title, at in attached.pop("snippets")
    ]
    layout = Layout(**attached, **record["layout"])

    def piece_from(row: list[Any]) -> Piece:
        seq, version, *values = row
        fields = dict(zip(_PIECE_FIELDS, values, strict=True))
        node = fetch(fields["session"], seq, version) if seq >= 0 else snippets[-1 - seq]
        fields["why"] = _phrase_from(fields["why"])
        piece = Piece(node=node, **fields)
        spans = None if piece.spans is None else tuple((start, end) for start, end in piece.spans)
        return replace(piece, spans=spans)

    def pieces_from(stretch: dict[str, Any]) -> Iterator[Piece]:
        for depth, code in enumerate(stretch["codes"], stretch["from"]):
            if code != _SKIPPED:
                why, stubbed, outdated = stretch["kinds"][ord(code) - _FIRST_CODE]
                node = fetch("", path[depth].seq, 1)
                piece = Piece("window", node, "turns", _phrase_from(why), () if stubbed else None)
                piece.outdated = outdated
                measure_turn(piece, wording_of(layout), count)
                yield piece

    for row in record["pieces"]:
        layout.listed += pieces_from(row) if isinstance(row, dict) else [piece_from(row)]
    asked = (
        p.node for p in layout.listed if p.layer == "fixed" and p.node.seq == record["question"]
    )
    layout.question = next(asked, None)
    if whole_path := record.get("whole_path"):
        versions = dict(whole_path["edited"])
        layout.whole_path = [fetch("", node.seq, versions.get(node.seq, 1)) for node in path]
    trace = Trace(
        policy=receipt.policy,
        tokens=receipt.tokens,
        rewrite=receipt.rewrite,
        layout=layout,
        refused=list(map(piece_from, record["refused"])),
        view=view,
        **record["trace"] | {"notes": list(map(_phrase_from, record["trace"]["notes"]))},
    )
    return Context([plain(message) for message in render(layout)], trace)


def _is_plain_turn(piece: Piece) -> bool:
    return piece.layer == "window" and not piece.spans and piece.node.version == 1


def _stretch(pieces: Iterable[Piece], graph: Graph) -> dict[str, Any]:
    """A character for each depth of the path, which says how that turn was sent, if it was."""
    kinds: dict[tuple[Phrase, bool, bool], str] = {}
    codes = {
        graph.depth(piece.node): kinds.setdefault(
            (piece.why, piece.spans == (), piece.outdated), chr(_FIRST_CODE + len(kinds))
        )
        for piece in pieces
    }
    depths = range(min(codes), max(codes) + 1)
    spelled = "".join(codes.get(depth, _SKIPPED) for depth in depths)
    listed = [(why.to_dict(), *marks) for why, *marks in kinds]
    return {"from": depths.start, "kinds": listed, "codes": spelled}


def _phrase_from(stored: str | dict[str, Any]) -> Phrase:
    """Release 0.1.0 stored the English text alone."""
    if isinstance(stored, dict):
        return Phrase.from_dict(stored)
    return next((reason() for reason in Reason if reason.value == stored), Phrase(stored))
