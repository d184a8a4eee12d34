"""A prompt as references to nodes, from which it can be rendered again."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from moorline.assemble.context import Context
from moorline.assemble.pieces import Layout, Piece
from moorline.assemble.render import render
from moorline.assemble.trace import Trace
from moorline.graph.messages import plain
from moorline.graph.node import Node
from moorline.graph.times import parse_time
from moorline.graph.visibility import View
from moorline.store.receipts import Receipt

_PIECE_FIELDS = (
    *("layer", "place", "why", "spans", "session", "score"),
    *("outdated", "coverage", "citation", "tokens"),
)
_TRACE_FIELDS = ("budget", "fixed", "given", "history_tokens", "notes")
_LAYOUT_FIELDS = ("chinese", "intact", "verbatim")


def receipt_of(trace: Trace) -> Receipt:
    layout = trace.layout
    loose = [piece.node for piece in layout.pieces if piece.node.seq < 0]

    def row(piece: Piece) -> list[Any]:
        node = piece.node
        seq = node.seq if node.seq >= 0 else -1 - loose.index(node)
        return [seq, node.version, *(getattr(piece, name) for name in _PIECE_FIELDS)]

    record = {
        "pieces": list(map(row, layout.pieces)),
        "refused": [row(piece) for piece in trace.refused if piece.node.seq >= 0],
        "question": layout.question and layout.question.seq,
        "trace": {name: getattr(trace, name) for name in _TRACE_FIELDS},
        "layout": {name: getattr(layout, name) for name in _LAYOUT_FIELDS},
    }
    attachment = {
        "system": list(layout.system),
        "tools": list(layout.tools),
        "reminder": layout.reminder,
        "snippets": [[node.content, node.title, node.at.isoformat()] for node in loose],
    }
    return Receipt(trace.policy, trace.tokens, record, attachment, trace.rewrite)


def context_from(receipt: Receipt, fetch: Callable[[str, int, int], Node], view: View) -> Context:
    """`fetch` gives a session's node at a version. What has since been deleted shows as such."""
    record, attached = receipt.layout, dict(receipt.attachment)
    snippets = [
        Node(kind="doc", message={"content": text}, title=title, at=parse_time(at))
        for text, title, at in attached.pop("snippets")
    ]

    def piece_from(row: list[Any]) -> Piece:
        seq, version, *values = row
        fields = dict(zip(_PIECE_FIELDS, values, strict=True))
        node = fetch(fields["session"], seq, version) if seq >= 0 else snippets[-1 - seq]
        piece = Piece(node=node, **fields)
        spans = None if piece.spans is None else tuple((start, end) for start, end in piece.spans)
        return replace(piece, spans=spans)

    pieces = list(map(piece_from, record["pieces"]))
    asked = (p.node for p in pieces if p.layer == "fixed" and p.node.seq == record["question"])
    layout = Layout(pieces, question=next(asked, None), **attached, **record["layout"])
    trace = Trace(
        policy=receipt.policy,
        tokens=receipt.tokens,
        rewrite=receipt.rewrite,
        layout=layout,
        refused=list(map(piece_from, record["refused"])),
        view=view,
        **record["trace"],
    )
    return Context([plain(message) for message in render(layout)], trace)
