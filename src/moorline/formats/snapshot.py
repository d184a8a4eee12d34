"""A session as it stood at one moment, which is all that a writer sees."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from moorline.graph.node import Edge, Node
from moorline.graph.titles import opening_of
from moorline.store.catalog import SessionInfo
from moorline.store.masking import Secrets
from moorline.wire import Call, Media, Opaque, Text


@dataclass(frozen=True)
class Snapshot:
    info: SessionInfo
    nodes: list[Node]
    """In order of arrival, tombstones included."""
    edges: list[Edge]
    focus: str | None = None
    """The end of the only path that is wanted."""
    known: Secrets = field(default_factory=Secrets)

    @property
    def title(self) -> str:
        return " ".join((self.info.title or opening_of(self.nodes) or self.info.name).split())

    @cached_property
    def messages(self) -> dict[str, Node]:
        """Those not deleted, each under its nearest ancestor that is not."""
        kept: dict[str, Node] = {}
        for node in self.nodes:
            if node.kind == "message" and not node.deleted:
                parent = self._nearest[node.parent]
                kept[node.id] = node if parent == node.parent else replace(node, parent=parent)
        return kept

    @cached_property
    def _nearest(self) -> dict[str | None, str | None]:
        nearest: dict[str | None, str | None] = {None: None}
        for node in self.nodes:
            nearest[node.id] = nearest[node.parent] if node.deleted else node.id
        return nearest

    @property
    def materials(self) -> list[Node]:
        return [] if self.focus else [n for n in self.nodes if n.is_material and not n.deleted]

    def branches(self) -> list[list[Node]]:
        """The current path, then what each other path adds to those before it."""
        ends = [self._nearest[self.focus or self.info.head]]
        if not self.focus:
            inner = {node.parent for node in self.messages.values()}
            leaves = [node_id for node_id in self.messages if node_id not in inner]
            ends += leaves
        waiting = dict(self.messages)
        branches = []
        for end in ends:
            branch = []
            while end and (node := waiting.pop(end, None)):
                branch.append(node)
                end = node.parent
            branches.append(branch[::-1])
        return [branch for branch in branches if branch]

    def path_to(self, node: Node) -> list[Node]:
        path = [node]
        while parent := path[-1].parent:
            path.append(self.messages[parent])
        return path[::-1]

    def masked(self, mask: Callable[[Any], Any]) -> Self:
        def shown(node: Node) -> Node:
            fields = text_fields(node)
            return node if (hidden := mask(fields)) == fields else replace(node, **hidden)

        info = replace(self.info, name=mask(self.info.name), title=mask(self.info.title))
        return replace(self, info=info, nodes=list(map(shown, self.nodes)))


def text_fields(node: Node) -> dict[str, Any]:
    """The fields in which a user's words, and so sensitive values, can be."""
    fields = {
        "message": node.message,
        "title": node.title,
        "tags": list(node.tags),
        "source": node.source,
        "metadata": dict(node.metadata),
    }
    return {name: value for name, value in fields.items() if value or name == "message"}


def heading_of(node: Node) -> str:
    name = " ".join((node.name or node.title).split())
    return node.role.capitalize() + (f": {name}" if name else "")


def body_of(node: Node) -> str:
    """What a node says, as Markdown."""
    if node.kind == "code":
        return fenced(node.content, str(node.metadata.get("language", "")))
    if node.role in ("tool", "function"):
        return fenced(node.content)
    pieces = []
    for part in node.parts:
        match part:
            case Text(text):
                pieces.append(text)
            case Media(kind) | Opaque(kind):
                pieces.append(f"[{kind}]")
            case Call(name=name, arguments=arguments):
                call = json.dumps({"name": name, "arguments": arguments}, ensure_ascii=False)
                pieces.append(fenced(call, "json"))
    return "\n\n".join(pieces)


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"{fence}{re.sub(r'[^a-zA-Z0-9+#-]', '', language)}\n{text.rstrip()}\n{fence}"
