"""Where new messages attach."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from moorline.errors import InvalidInputError
from moorline.graph.node import ROOT, Link, Node
from moorline.phrases.problems import Problem
from moorline.store.editor import Editor


def append(
    editor: Editor, nodes: Iterable[Node], after: str | None, links: Sequence[tuple[str, Link]] = ()
) -> list[Node]:
    """Add messages in a chain, and wire the last to `links`.

    `after` is a message, ROOT, or by default the newest message. After a note or document the
    chain starts a new tree that references it.
    """
    parent, origin = parent_and_origin(editor, after)
    added = []
    for node in nodes:
        added.append(editor.add(replace(node, parent=parent)))
        parent = node.id
    if added:
        add_links(editor, added[0], origin)
        add_links(editor, added[-1], links)
    return added


def add_links(editor: Editor, node: Node, links: Iterable[tuple[str, Link]]) -> None:
    for target, relation in links:
        other = editor.graph[target]
        if other.id == node.id or "memory" in (node.kind, other.kind):
            raise InvalidInputError(Problem.NOT_LINKABLE())
        if other.deleted or node.deleted:
            raise InvalidInputError(Problem.LINK_TO_DELETED())
        editor.link(node.id, target, relation)


def parent_and_origin(
    editor: Editor, after: str | None
) -> tuple[str | None, list[tuple[str, Link]]]:
    """The message that a new one follows, or else the link to the material that it starts from."""
    if not after or after == ROOT:
        return (None if after else editor.info.head), []
    return (None, [(after, "references")]) if editor.graph[after].is_material else (after, [])
