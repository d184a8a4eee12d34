"""JSON Canvas 1.0, which Obsidian opens.

The format knows no roles. Cards that a chat plug-in or Moorline gave one become messages, and
all others become notes.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from moorline.errors import LimitError
from moorline.formats.conversation import (
    Conversation,
    Record,
    Tree,
    fingerprint,
    get,
    objects,
)
from moorline.formats.snapshot import Snapshot, body_of, heading_of
from moorline.graph.node import LINKS, MATERIALS, Edge, Node
from moorline.graph.times import now
from moorline.phrases.problems import Problem
from moorline.store.arguments import material_node, node_fields
from moorline.wire import ROLES, said

CANVAS_GROUPS = 500

_WIDTH, _GAP = 420, 60
_LEAST_HEIGHT, _MOST_HEIGHT, _LINE_HEIGHT, _LINE_BYTES = 120, 480, 26, 52
_COLOURS = {"user": "5", "assistant": "4", "note": "3", "decision": "2", "doc": "6", "code": "6"}


def is_canvas(record: Record) -> bool:
    cards = record.get("nodes")
    first = cards[0] if isinstance(cards, list) and cards else None
    return isinstance(first, dict) and first.keys() >= {"id", "type", "x", "y"}


def read(record: Record) -> Conversation:
    everything = objects(record, "nodes")
    groups = [card for card in everything if card.get("type") == "group"]
    if len(groups) > CANVAS_GROUPS:
        raise LimitError(Problem.CANVAS_TOO_MANY_GROUPS(limit=CANVAS_GROUPS))
    cards = {get(card, "id", str): card for card in everything if card.get("type") != "group"}
    arrows = [
        (get(edge, "fromNode", str), get(edge, "toNode", str), get(edge, "label", str))
        for edge in objects(record, "edges")
    ]
    turns = {key for key, card in cards.items() if _role(card)}
    parents = _parents(turns, arrows)
    labels = {end: label for _, end, label in arrows if label and label not in LINKS}
    tree, notes = Tree(), []
    for key, card in cards.items():
        ours = get(card, "moorline", dict)
        text = _text(card).removeprefix(get(ours, "heading", str))
        fields: dict[str, Any] = {
            "title": get(ours, "title", str) or labels.get(key, ""),
            "position": (get(card, "x", float), get(card, "y", float)),
            "tags": tuple(filter(None, (get(g, "label", str) for g in groups if _holds(g, card)))),
        }
        if not text.strip():
            tree.hide(key, parents.get(key), "empty cards")
        elif key in turns:
            message = said(_role(card), text)
            tree.add(key, parents.get(key), ours.get("at"), message=message, **node_fields(fields))
        else:
            kind = ours["kind"] if ours.get("kind") in MATERIALS else "note"
            notes.append(replace(material_node(kind, text, ours.get("at"), **fields), id=key))
    canvas = tree.conversation("canvas", "", "", get(get(record, "moorline", dict), "head", str))
    canvas.nodes += notes
    canvas.identities = sorted(fingerprint(node.id, node.content) for node in canvas.nodes)
    kept = {node.id for node in canvas.nodes}
    for start, end, label in arrows:
        if parents.get(end) == start and label not in LINKS:
            continue
        if start == end or not kept.issuperset((start, end)):
            canvas.left_out["arrows to groups or empty cards"] += 1
        elif label in LINKS:
            canvas.edges.append(Edge(start, end, label, now()))  # type: ignore[arg-type]
        else:  # An arrow feeds a card, and so that card refers to where the arrow starts.
            canvas.edges.append(Edge(end, start, "references", now()))
    return canvas


def _role(card: Record) -> str:
    role = str(card.get("role") or card.get("chat_role")).lower()
    if role in ("tool", "function"):
        return "assistant"  # A card holds no call that this could be the result of.
    return role if role in ROLES else ""


def _text(card: Record) -> str:
    if file := get(card, "file", str):
        return f"[[{file}{get(card, 'subpath', str)}]]"
    return get(card, "text", str) or get(card, "url", str)


def _holds(group: Record, card: Record) -> bool:
    return all(
        0
        <= get(card, at, float) - get(group, at, float)
        <= get(group, size, float) - get(card, size, float)
        for at, size in (("x", "width"), ("y", "height"))
    )


def _parents(turns: set[str], arrows: list[tuple[str, str, str]]) -> dict[str, str]:
    """Each message's first incoming arrow, unless that would close a circle."""
    parents: dict[str, str] = {}
    above: dict[str, str] = {}
    for start, end, label in arrows:
        if start in turns and end in turns and end not in parents and label not in LINKS:
            root = start
            while root in above:
                above[root] = above.get(above[root], above[root])
                root = above[root]
            if root != end:
                parents[end], above[end] = start, root
    return parents


def write(snapshots: Sequence[Snapshot]) -> str:
    """Sessions stand side by side, each in a group if there are several."""
    cards: list[dict[str, Any]] = []
    arrows: list[dict[str, Any]] = []
    for number, snapshot in enumerate(snapshots):
        prefix = f"{number}-" if number else ""
        own = {node.id: _card(node, prefix, x, y) for node, x, y in _arranged(snapshot)}
        if own and len(snapshots) > 1:
            left = cards[0]["x"] + cards[0]["width"] + _GAP if cards else 0
            cards.insert(0, _grouped(list(own.values()), left, f"{number}-group", snapshot.title))
        cards += own.values()
        joints = [(n.parent, n.id, "") for n in snapshot.messages.values() if n.parent]
        joints += [(e.source, e.target, e.relation) for e in snapshot.edges if e.relation in LINKS]
        for start, end, label in joints:
            if start in own and end in own:
                ends = {"fromNode": prefix + start, "toNode": prefix + end}
                sides = {"fromSide": "right", "toSide": "left", "label": label}
                sides = sides if label else {"fromSide": "bottom", "toSide": "top"}
                arrows.append({"id": f"edge-{len(arrows)}", **ends, **sides})
    canvas = {"nodes": cards, "edges": arrows, "moorline": {"head": snapshots[0].info.head}}
    return json.dumps(canvas, ensure_ascii=False, indent="\t")


def _arranged(snapshot: Snapshot) -> Iterator[tuple[Node, float, float]]:
    """Cards stay where the user put them. Beside those, each branch runs down its own column."""
    columns = [*snapshot.branches(), snapshot.materials]
    placed = [node.position[0] for column in columns for node in column if node.position]
    left = max(placed) + _WIDTH + _GAP if placed else 0
    below: dict[str | None, float] = {}
    for index, column in enumerate(columns):
        y = below.get(column[0].parent, 0) if column else 0
        for node in column:
            yield node, *(node.position or (left + index * (_WIDTH + _GAP), y))
            y = below[node.id] = y + _height(body_of(node)) + _GAP


def _card(node: Node, prefix: str, x: float, y: float) -> dict[str, Any]:
    heading, body = f"**{heading_of(node)}**\n\n", body_of(node)
    card = {"id": prefix + node.id, "type": "text", "text": heading + body}
    card |= {"color": _COLOURS[node.role]} if node.role in _COLOURS else {}
    card |= {"role": node.role} if node.kind == "message" else {}
    ours = {"kind": node.kind, "title": node.title, "at": node.at.isoformat(), "heading": heading}
    place = {"x": round(x), "y": round(y), "width": _WIDTH, "height": _height(body)}
    return {**card, **place, "moorline": ours}


def _height(text: str) -> int:
    sizes = (len(line.encode(errors="replace")) for line in text[:2000].split("\n"))
    lines = sum(size // _LINE_BYTES + 1 for size in sizes)
    return min(_LEAST_HEIGHT + _LINE_HEIGHT * (lines - 1), _MOST_HEIGHT)


def _grouped(cards: list[dict[str, Any]], left: int, group_id: str, label: str) -> dict[str, Any]:
    """Move the cards into a frame that starts at `left`, and return the frame."""
    across = left + _GAP - min(card["x"] for card in cards)
    down = _GAP - min(card["y"] for card in cards)
    for card in cards:
        card.update(x=card["x"] + across, y=card["y"] + down)
    width = max(card["x"] for card in cards) + _WIDTH + _GAP - left
    height = max(card["y"] + card["height"] for card in cards) + _GAP
    frame = {"x": left, "y": 0, "width": width, "height": height}
    return {"id": group_id, "type": "group", "label": label, **frame}
