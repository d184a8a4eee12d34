"""One conversation as it was read from a file, and the tools that the readers share."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, TypeAlias, TypeVar

from moorline.errors import InvalidInputError
from moorline.graph.node import Edge, Node
from moorline.graph.times import now, parse_time

Record: TypeAlias = Mapping[str, Any]
_T = TypeVar("_T")

_JSON_NAMES = {str: "text", list: "a list", dict: "an object", int: "a number", float: "a number"}


@dataclass(slots=True)
class Conversation:
    format: str
    title: str
    nodes: list[Node]
    """Parents come before their children. Ids are still the file's own."""
    identities: Sequence[str]
    """What tells it from other conversations, then what it may have been known by earlier."""
    head: str | None = None
    edges: list[Edge] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    session: dict[str, Any] = field(default_factory=dict)
    """Only from Moorline's own format: the session's fields. Node ids are then final."""
    locked: int = 0
    """How many texts were sealed with another store's key, and so hold placeholders."""


class Tree:
    """Messages that name their parents, in any order. A hidden one's children move up."""

    def __init__(self, started: object = None) -> None:
        self.left_out: Counter[str] = Counter()
        self._started = time_of(started) or now()
        self._parents: dict[str, str | None] = {}
        self._shown: dict[str, tuple[datetime | None, dict[str, Any]]] = {}

    def hide(self, key: str, parent: str | None, reason: str = "") -> None:
        if key in self._parents:
            raise InvalidInputError(f"two messages have the id {key[:40]!r}")
        self._parents[key] = parent
        if reason:
            self.left_out[reason] += 1

    def add(self, key: str, parent: str | None, at: object, **fields: Any) -> None:
        """`fields` are those of a node. One with no time takes its parent's."""
        self.hide(key, parent)
        self._shown[key] = time_of(at), fields

    def conversation(self, format: str, identity: str, title: str, active: str) -> Conversation:
        """`active` is a message on the branch that was open; by default, the newest."""
        nearest: dict[str, Node | None] = {}
        nodes = []
        for key in self._parents_first():
            above = nearest[key] = nearest.get(self._parents[key] or "")
            if key in self._shown:
                at, fields = self._shown[key]
                at = at or (above.at if above else self._started)
                node = nearest[key] = Node(
                    id=key, parent=above.id if above else None, at=at, **fields
                )
                nodes.append(node)
        inner = {node.parent for node in nodes}
        leaves = (node for node in reversed(nodes) if node.id not in inner)
        head = nearest.get(active) or max(leaves, key=lambda node: node.at, default=None)
        identity = identity or "".join(f"{node.id} {node.content}" for node in nodes[:1])
        return Conversation(
            format,
            title.strip(),
            nodes,
            [identity],
            head.id if head else None,
            left_out=self.left_out,
        )

    def _parents_first(self) -> list[str]:
        """Oldest first, so that forks keep their order however the file's keys are sorted."""
        order: dict[str, None] = {}
        times = {key: at for key, (at, _) in self._shown.items() if at}
        for start in sorted(self._parents, key=lambda key: times.get(key, self._started)):
            line: dict[str, None] = {}
            key = start
            while key in self._parents and key not in order:
                if key in line:
                    raise InvalidInputError(f"the message {key[:40]!r} is its own ancestor")
                line[key] = None
                key = self._parents[key] or ""
            order |= dict.fromkeys(reversed(line))
        return list(order)


def get(record: Record, name: str, kind: type[_T]) -> _T:
    """A field of a known type. One that is missing or null is empty."""
    value = record.get(name)
    if value is None:
        return kind()
    if (kind, type(value)) in ((str, int), (float, int)):
        return kind(value)  # type: ignore[call-arg]
    if not isinstance(value, kind):
        raise InvalidInputError(f"its {name[:40]!r} should be {_JSON_NAMES[kind]}")
    return value


def objects(record: Record, name: str) -> list[Record]:
    items = get(record, name, list)
    if not all(isinstance(item, dict) for item in items):
        raise InvalidInputError(f"its {name!r} should be a list of objects")
    return items


def time_of(value: object) -> datetime | None:
    return parse_time(value) if value else None


def paragraphs(pieces: Iterable[str]) -> str:
    return "\n\n".join(piece for piece in pieces if piece.strip())


def fingerprint(*parts: str | bytes) -> str:
    data = (p if isinstance(p, bytes) else p.encode(errors="surrogatepass") for p in parts)
    return hashlib.sha256(b"\0".join(data)).hexdigest()


def renamed(conversation: Conversation, ids: Mapping[str, str]) -> Conversation:
    return replace(
        conversation,
        nodes=[
            replace(n, id=ids[n.id], parent=n.parent and ids[n.parent]) for n in conversation.nodes
        ],
        edges=[replace(e, source=ids[e.source], target=ids[e.target]) for e in conversation.edges],
        head=conversation.head and ids[conversation.head],
    )
