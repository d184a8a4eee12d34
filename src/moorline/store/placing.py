"""Where new messages attach."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from moorline.errors import InvalidInputError
from moorline.graph.node import ROOT, Link, Node
from moorline.store.digests import digest_of
from moorline.store.editor import Editor


def append(
    editor: Editor, nodes: Iterable[Node], after: str | None, links: Sequence[tuple[str, Link]] = ()
) -> list[Node]:
    """Add messages in a chain, and wire the last to `links`.

    `after` is a message, ROOT, or by default the newest message. After a note or document the
    chain starts a new tree that references it.
    """
    parent, origin = _parent(editor, after)
    added = []
    for node in nodes:
        added.append(editor.add(replace(node, parent=parent)))
        parent = node.id
    if added:
        wire(editor, added[0], origin)
        wire(editor, added[-1], links)
    return added


def ask_at(
    editor: Editor, question: Node, after: str | None, links: Sequence[tuple[str, Link]]
) -> Node:
    """Add a question, unless this is a retry of one that got no whole answer."""
    graph, (parent, origin) = editor.graph, _parent(editor, after)
    candidates = graph.children(parent) if after else []
    if parent:
        last = graph[parent]
        cut_off = not after and last.parent and last.metadata.get("partial")
        candidates.append(graph[str(last.parent)] if cut_off else last)
    digest = digest_of(question.message, editor.records.vault)
    for node in candidates:
        unanswered = all(reply.metadata.get("partial") for reply in graph.children(node.id))
        if node.digest == digest and node.version == 1 and node.sendable and unanswered:
            wire(editor, node, [*origin, *links])
            if question.shift:
                topic = node.id if question.shift.topic == question.id else question.shift.topic
                editor.mark(node.id, shift=replace(question.shift, topic=topic))
            return node
    return append(editor, [question], after, links)[0]


def wire(editor: Editor, node: Node, links: Iterable[tuple[str, Link]]) -> None:
    for target, relation in links:
        other = editor.graph[target]
        if other.id == node.id or "memory" in (node.kind, other.kind):
            raise InvalidInputError("a link joins two different nodes, and neither is a memory")
        if other.deleted or node.deleted:
            raise InvalidInputError("a deleted node cannot be linked")
        editor.link(node.id, target, relation)


def _parent(editor: Editor, after: str | None) -> tuple[str | None, list[tuple[str, Link]]]:
    if not after or after == ROOT:
        return (None if after else editor.info.head), []
    return (None, [(after, "references")]) if editor.graph[after].is_material else (after, [])
