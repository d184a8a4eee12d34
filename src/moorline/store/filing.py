"""Stores a file as a document, and settles what becomes of one that is there already."""

import hashlib
from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, TypeAlias, get_args

from moorline.errors import InvalidInputError
from moorline.graph.graph import Graph
from moorline.graph.node import Node
from moorline.store.arguments import material_node
from moorline.store.editor import Editor
from moorline.store.replica import Replica
from moorline.wire import roleless

Existing: TypeAlias = Literal["replace", "refuse", "keep"]
"""What a file does to a different document from the same source. "keep" keeps both."""


class Filed(NamedTuple):
    node: Node
    """If the file was refused, the document that stays."""
    outcome: Literal["added", "replaced", "unchanged", "refused"]


@dataclass(frozen=True, slots=True)
class File:
    name: str
    data: bytes
    source: str
    """A document is known by this, and not by its name."""
    screened: bool = False
    """Whether it is left out if its text proves to be a secret."""


def check_existing(existing: str) -> None:
    if existing not in (known := get_args(Existing)):
        raise InvalidInputError(f"`existing` is one of {', '.join(known)}, not {existing!r:.40}")


def store_file(replica: Replica, file: File, existing: Existing, *, retitle: bool = True) -> Filed:
    """With `retitle`, a name that another document has is lengthened by the folders above it."""
    from moorline.documents import read_document
    from moorline.documents.choosing import screen

    # Keyed, since the hash of a short file could be matched against guesses.
    fingerprint = replica.services.store.vault.digest(hashlib.sha256(file.data).digest()).hex()
    with replica.read():
        known = replica.graph.from_source(file.source)
        if known and known.metadata.get("fingerprint") == fingerprint:
            return Filed(known, "unchanged")
    document = read_document(file.name, file.data)
    if file.screened:
        screen(file.name, document.text)
    metadata = {
        "fingerprint": fingerprint,
        "marks": document.marks,
        "language": document.language,
        "warnings": list(document.warnings),
    }
    with replica.read():
        title = _distinct_title(replica.graph, file) if retitle else file.name
    node = material_node(document.kind, "", title=title, source=file.source)
    node = replace(node, message=roleless(document.text), metadata=metadata)
    node = replica.services.analyse(node)
    with replica.edit() as editor:
        if not (known := editor.graph.from_source(file.source)):
            return Filed(editor.add(node), "added")
        differs = known.content != node.content
        if differs and existing == "refuse":
            return Filed(known, "refused")
        if differs and existing == "keep":
            return _keep_both(editor, node)
        changed = ("message", "title", "metadata", "tokens", "passages")
        node = editor.revise(known.id, **{name: getattr(node, name) for name in changed})
        return Filed(node, "replaced" if differs else "unchanged")


def _distinct_title(graph: Graph, file: File) -> str:
    def is_free(title: str) -> bool:
        return all(node.source == file.source for node in graph.titled(title))

    steps = file.source.replace("\\", "/").split("/")
    lengths = range(file.name.count("/") + 2, len(steps) + 1)
    titles = (file.name, *("/".join(steps[-length:]) for length in lengths))
    return next(filter(is_free, titles), file.name)


def _keep_both(editor: Editor, node: Node) -> Filed:
    """Add it as "name (2).md", unless an earlier such copy has its text."""
    for number in count(2):
        source = _numbered(node.source, number)
        if not (copy := editor.graph.from_source(source)):
            break
        if copy.content == node.content:
            return Filed(copy, "unchanged")
    node = replace(node, source=source, title=_numbered(node.title, number))
    return Filed(editor.add(node), "added")


def _numbered(path: str, number: int) -> str:
    suffix = PurePosixPath(path).suffix
    return f"{path.removesuffix(suffix)} ({number}){suffix}"
