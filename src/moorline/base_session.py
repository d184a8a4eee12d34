"""What sessions and knowledge bases have in common: nodes, links and documents."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from moorline.errors import ConflictError, InvalidInputError, NotFoundError, StoreError
from moorline.graph.node import Edge, Node, State
from moorline.phrases.problems import Detail, Problem
from moorline.sources.finding import Match, search
from moorline.store.arguments import node_fields, relation_of, with_headings
from moorline.store.catalog import SessionInfo
from moorline.store.filing import Existing, File, check_existing, store_file
from moorline.store.placing import add_links
from moorline.store.replica import Replica
from moorline.turn.runtime import Runtime
from moorline.wire import checked, plain, unspoken, with_role, with_text

if TYPE_CHECKING:
    from moorline.documents.choosing import Excluded


@dataclass(slots=True)
class Added:
    """What became of some files."""

    documents: list[Node] = field(default_factory=list)
    """The new ones, and those in `replaced`."""
    unchanged: list[Node] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Each names the file and the cause."""
    replaced: list[Node] = field(default_factory=list)
    """Each took the place of another text, which `revert` brings back."""
    refused: list[Node] = field(default_factory=list)
    """Each stays as it was, though its file differs."""
    excluded: list["Excluded"] = field(default_factory=list)
    """Left out on purpose, such as keys and dependencies."""


class BaseSession:
    def __init__(self, runtime: Runtime, info: SessionInfo) -> None:
        self._runtime = runtime
        self._opened = info
        self.id, self.name = info.id, info.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    @property
    def replica(self) -> Replica:
        """The graph in memory, for Moorline's own modules."""
        return self._runtime.replicas.of(self._opened)

    @property
    def info(self) -> SessionInfo:
        return self._runtime.store.catalog(self._opened.owner).get(self.id)

    def nodes(self, *, memories: bool = False, deleted: bool = False) -> list[Node]:
        """The nodes of every branch, in order of arrival."""
        with self.replica.read() as replica:
            return [
                node
                for node in replica.graph.nodes
                if (memories or node.kind != "memory") and (deleted or not node.deleted)
            ]

    def node(self, node_id: str) -> Node:
        with self.replica.read() as replica:
            return replica.graph[node_id]

    def edges(self) -> list[Edge]:
        """Every edge but `reply_to`, which is each message's `parent`."""
        with self.replica.read() as replica:
            return list(replica.graph.edges())

    def search(self, text: str, limit: int = 20) -> list[Match]:
        if not isinstance(text, str) or limit < 0:
            raise InvalidInputError("a search takes some text, and a limit that is not negative")
        with self.replica.read() as replica:
            return search(replica, text, limit)

    def edit(
        self,
        node_id: str,
        content: str | None = None,
        *,
        title: str | None = None,
        tags: Iterable[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
        state: State | None = None,
        version: int | None = None,
    ) -> Node:
        """Change a node in place. With `version`, only if nobody has changed it since."""
        text = node_fields({"title": title, "tags": tags, "metadata": metadata})
        marks = node_fields({"state": state})
        with self.replica.edit() as editor:
            node = _editable(editor.graph[node_id], version)
            if node.kind == "memory" and (text or content is not None):
                raise InvalidInputError("a memory is changed through `memory.correct`")
            if content is not None and content != node.content:
                text["message"] = _with_text(node, content)
            if node.is_material and (metadata is not None or "message" in text):
                given = text.get("metadata", node.metadata)
                new_text = node.content if content is None else content
                text["metadata"] = with_headings(node.kind, new_text, given)
                text["metadata"].pop("fingerprint", None)
            if any(getattr(node, name) != value for name, value in text.items()):
                node = editor.revise(node_id, **text)
            return editor.mark(node_id, **marks) if marks else node

    def pin(self, node_id: str) -> Node:
        """Keep a node in every prompt from which it is visible."""
        return self.edit(node_id, state="pinned")

    def mute(self, node_id: str) -> Node:
        """Keep a node, and the memories drawn from it, out of every prompt."""
        return self.edit(node_id, state="muted")

    def reset(self, node_id: str) -> Node:
        """Undo `pin` or `mute`."""
        return self.edit(node_id, state="normal")

    def arrange(self, marks: Mapping[str, Mapping[str, Any]]) -> None:
        """Set the `position` (None to clear it) or `state` of many nodes in one write."""
        with self.replica.edit() as editor:
            for node_id, given in marks.items():
                if given.keys() - {"position", "state"}:
                    raise InvalidInputError("only a position and a state can be arranged")
                cleared = {"position": None} if "position" in given else {}
                editor.mark(node_id, **cleared | node_fields(given))

    def link(self, source: str, target: str, relation: str = "references") -> None:
        """Reads as a sentence: `source` depends on, references or is related to `target`."""
        with self.replica.edit() as editor:
            add_links(editor, editor.graph[source], [(target, relation_of(relation))])

    def unlink(self, source: str, target: str, relation: str = "references") -> None:
        with self.replica.edit() as editor:
            edges = editor.graph.edges_from(editor.graph[source].id, relation_of(relation))
            if not (edge := next((edge for edge in edges if edge.target == target), None)):
                raise NotFoundError(Problem.NO_SUCH_LINK())
            editor.unlink(edge)

    def delete(self, *node_ids: str) -> None:
        """Erase nodes, their links, and all that was drawn from them. Their children stay."""
        with self.replica.edit() as editor:
            editor.delete(node_ids)

    def restore(self, node: Node, edges: Sequence[Edge] = ()) -> Node:
        """Undo a deletion, from the copy of the node and its links that the caller kept."""
        text = node_fields({name: getattr(node, name) for name in ("title", "source", "tags")})
        marks = node_fields({"state": node.state, "position": node.position})
        with self.replica.edit() as editor:
            graph, metadata = editor.graph, plain(node.metadata)
            if not (tombstone := graph[node.id]).deleted or tombstone.kind == "memory":
                raise ConflictError(Problem.NOT_RESTORABLE())
            if tombstone.is_material:
                message = unspoken(plain(node.content))
                metadata = with_headings(tombstone.kind, node.content, metadata, keep=True)
            else:
                message = checked(with_role(node.message, tombstone.role))
            editor.revise(node.id, message=message, metadata=metadata, **text)
            for edge in edges:
                if not (graph[edge.source].deleted or graph[edge.target].deleted):
                    add_links(
                        editor, graph[edge.source], [(edge.target, relation_of(edge.relation))]
                    )
            return editor.mark(node.id, **marks)

    def revert(self, node_id: str, *, version: int | None = None) -> Node:
        """Give a document the text that it had before it was last replaced or edited.

        That can be reverted in turn. With `version`, only if nobody has changed it since.
        """
        with self.replica.edit() as editor:
            node = _editable(editor.graph[node_id], version)
            if not node.is_material:
                raise InvalidInputError("only a document or other material can be reverted")
            if problem := editor.records.vault.problem:
                raise StoreError(Problem.KEY_NEEDED_FOR_VERSIONS(cause=problem))
            for number in range(node.version - 1, 0, -1):
                if (earlier := editor.records.as_of(node, number)).content != node.content:
                    return editor.revise(
                        node_id, message=earlier.message, metadata=earlier.metadata
                    )
            raise NotFoundError(Problem.NO_EARLIER_TEXT(title=node.title or Detail.THIS_NODE()))

    def add_document(self, name: str, data: bytes | str, *, source: str | None = None) -> Node:
        """Add a file's content, in place of any from the same `source`, by default its name.

        Like `add`, it takes whatever it is given, a secret too.
        """
        return self.put_document(name, data, source=source)[0]

    def put_document(
        self, name: str, data: bytes | str, *, source: str | None = None
    ) -> tuple[Node, bool]:
        """Like `add_document`, and also says whether anything changed."""
        data = data.encode(errors="replace") if isinstance(data, str) else data
        if not isinstance(data, bytes | bytearray):
            raise InvalidInputError("a document's content must be bytes or text; see `add_files`")
        filed = store_file(self.replica, File(name, data, source or name), "replace", retitle=False)
        return filed.node, filed.outcome != "unchanged"

    def add_files(
        self,
        *paths: str | os.PathLike[str],
        progress: Callable[[Path], None] | None = None,
        existing: Existing = "replace",
        allow_secrets: bool = False,
    ) -> Added:
        """Add files, and the material in folders. A bad file does not stop the rest.

        A file that has changed since it was added replaces its document, unless `existing` is
        "refuse" or "keep". `allow_secrets` lets in key and account files that are named here.
        """
        from moorline.documents import Selection
        from moorline.documents.choosing import Excluded, ExcludedError
        from moorline.documents.reading import file_bytes

        check_existing(existing)
        selection = Selection(paths, allow_secrets)
        added = Added(excluded=selection.excluded)
        lists = {
            "added": [added.documents],
            "replaced": [added.documents, added.replaced],
            "unchanged": [added.unchanged],
            "refused": [added.refused],
        }
        for path, title, screened in chain.from_iterable(map(selection.files_in, paths)):
            try:
                file = File(title, file_bytes(path), str(path.resolve()), screened)
                node, outcome = store_file(self.replica, file, existing)
                for nodes in lists[outcome]:
                    nodes.append(node)
            except ExcludedError as error:
                added.excluded.append(Excluded(str(path), error.reason))
            except InvalidInputError as error:
                added.skipped.append(str(error))
            if progress:
                progress(path)
        return added


def _editable(node: Node, version: int | None) -> Node:
    if node.deleted:
        raise NotFoundError(Problem.NODE_DELETED())
    if version not in (None, node.version):
        raise ConflictError(Problem.NODE_CHANGED(current=node.version, given=version))
    return node


def _with_text(node: Node, text: str) -> dict[str, Any]:
    """The node's message with new text, and its images and other fields as they were."""
    if not isinstance(text, str):
        raise InvalidInputError(f"a node's new content must be text, not {type(text).__name__}")
    return with_text(node.message, plain(text), keep_media=True)
