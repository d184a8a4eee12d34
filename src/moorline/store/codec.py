"""Nodes as rows, and rows as nodes."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from itertools import starmap
from typing import Any

from sqlalchemy import select

from moorline.graph.node import Cut, Node, Shift
from moorline.store.masking import Secrets
from moorline.store.schema import nodes
from moorline.store.vault import Vault
from moorline.text.passages import Passage

_PLAIN = ("seq", "id", "kind", "parent", "version", "created", "digest", "chain")
_STATE = ("state", "deleted", "updated", "firsthand")
_OPTIONAL_TEXT = ("title", "source", "metadata")

SELECT_NODES = select(
    *nodes.c[(*_PLAIN, *_STATE, "at", "tokens", "tokenizer", "marks", "body", "sealed")]
)


def state_row(node: Node) -> dict[str, Any]:
    """The columns that change without the text changing."""
    marks = {
        "position": node.position,
        "shift": node.shift and asdict(node.shift),
        "cut": node.cut and asdict(node.cut),
        "stale": node.stale,
    }
    row = {name: getattr(node, name) for name in _STATE}
    return row | {"marks": {name: mark for name, mark in marks.items() if mark} or None}


def whole_row(node: Node, vault: Vault, tokenizer: str, known: Secrets) -> dict[str, Any]:
    text = {name: value for name in _OPTIONAL_TEXT if (value := getattr(node, name))}
    text["message"] = node.message
    if node.tags:
        text["tags"] = list(node.tags)
    passages = [(p.start, p.end, p.tokens, p.terms) for p in node.passages]
    body, sealed = vault.seal(text, {"passages": passages}, known)
    row = {name: getattr(node, name) for name in _PLAIN} | state_row(node)
    row.update(
        at=node.at.isoformat(), tokens=node.tokens, tokenizer=tokenizer, body=body, sealed=sealed
    )
    return row


def node_from(row: Sequence[Any], vault: Vault, known: Secrets | None = None) -> tuple[Node, str]:
    """The node, and which tokenizer its counts and passages were made with, if it has them."""
    seq, node_id, kind, parent, version, created, digest, chain = row[:8]
    state, deleted, updated, firsthand, at, tokens, tokenizer, marks, body, sealed = row[8:]
    text, locked = vault.unseal(body, sealed, known)
    text["passages"] = tuple(starmap(Passage, text.get("passages", ())))
    if "tags" in text:
        text["tags"] = tuple(text["tags"])
    if marks:
        text.update(_marks_from(marks))
    node = Node(
        seq=seq,
        id=node_id,
        kind=kind,
        parent=parent,
        version=version,
        created=created,
        digest=digest,
        chain=chain,
        state=state,
        deleted=deleted,
        updated=updated,
        firsthand=firsthand,
        at=datetime.fromisoformat(at),
        tokens=tokens,
        locked=locked,
        **text,
    )
    return node, "" if locked else tokenizer


def _marks_from(marks: dict[str, Any]) -> dict[str, Any]:
    position, shift, cut = (marks.get(name) for name in ("position", "shift", "cut"))
    return {
        "position": position and tuple(position),
        "shift": shift and Shift(**shift),
        "cut": cut and Cut(cut["start"], tuple(cut["memories"]), cut["budget"]),
        "stale": marks.get("stale", False),
    }
