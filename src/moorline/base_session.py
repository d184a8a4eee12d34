"""What sessions and knowledge bases have in common: nodes, links and documents."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from moorline.errors import ConflictError, InvalidInputError, NotFoundError, StoreError
from moorline.graph.node import Edge, Node, State
from moorline.graph.titles import opening_of
from moorline.phrases.problems import Detail, Problem
from moorline.sources.finding import SearchResult, TopicName, search, topic_names
from moorline.store.arguments import node_fields, relation_of, with_headings
from moorline.store.catalog import SessionInfo
from moorline.store.filing import Existing, File, check_existing, store_file
from moorline.store.placing import add_links
from moorline.store.replica import Replica
from moorline.turn.runtime import Runtime
from moorline.wire import checked, plain, roleless, with_role, with_text

if TYPE_CHECKING:
    from moorline.documents.choosing import Excluded

_TITLE_NODES = 8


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


@dataclass(frozen=True, slots=True)
class SessionChanges:
    """A session at one moment. `info.version` is the next `since`."""

    info: SessionInfo
    nodes: list[Node]
    """Only those that were added, edited, marked or deleted."""
    edges: list[Edge]
    topics: list[TopicName]


class BaseSession:
    """A session or a knowledge base. A method raises `NotFoundError` for an unknown node's id."""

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
        """Its names, settings and version as stored now. Raises `NotFoundError` once deleted."""
        return self._runtime.store.catalog(self._opened.owner).get(self.id)

    def describe(self) -> SessionInfo:
        """Return `info` as a list would show it: titled, and archived if it has long been quiet."""
        return described(self._runtime, self.info)

    def nodes(
        self, ids: Iterable[str] | None = None, *, memories: bool = False, deleted: bool = False
    ) -> list[Node]:
        """Return the nodes of every branch in order of arrival, or those of `ids` that exist.

        `memories` and `deleted` let in memory nodes and the empty ones that deletions leave.
        """
        with self.replica.read() as replica:
            graph = replica.graph
            return [
                node
                for node in (graph.nodes if ids is None else (graph[i] for i in ids if i in graph))
                if (memories or node.kind != "memory") and (deleted or not node.deleted)
            ]

    def node(self, node_id: str) -> Node:
        """Return a node, which is empty if it was deleted. Raises `NotFoundError` if unknown."""
        with self.replica.read() as replica:
            return replica.graph[node_id]

    def children(self, node_id: str) -> list[Node]:
        """Return the messages that directly follow one, oldest first, and deleted ones too."""
        with self.replica.read() as replica:
            return replica.graph.children(replica.graph[node_id].id)

    def edges(self, node_id: str | None = None) -> list[Edge]:
        """Return all edges, or those from and to a node. A message's `parent` is not an edge."""
        with self.replica.read() as replica:
            graph = replica.graph
            if node_id is None:
                return list(graph.edges())
            return graph.edges_from(graph[node_id].id) + graph.edges_to(node_id)

    def changes(self, since: int = 0) -> SessionChanges:
        """Return the nodes that changed after the version `since`, with all edges and topics."""
        with self.replica.read() as replica:
            info, nodes = replica.info, replica.changed_since(since)
            edges, topics = list(replica.graph.edges()), topic_names(replica)
        return SessionChanges(described(self._runtime, info), nodes, edges, topics)

    def search(self, text: str, limit: int = 20) -> list[SearchResult]:
        """Return nodes of any branch that hold `text`, newest first, then those with all its words.

        Raises `InvalidInputError` if `text` is no text, or `limit` is negative.
        """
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
        """Change a node in place, and return it. What is left as None stays as it is.

        Raises `ConflictError` if `version` is given and the node has changed since, `NotFoundError`
        if it is deleted, and `InvalidInputError` for a memory's text or a value that is unfit.
        """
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
        """Keep a node in every prompt from which it is visible, and return it."""
        return self.edit(node_id, state="pinned")

    def mute(self, node_id: str) -> Node:
        """Keep a node, and the memories drawn from it, out of every prompt, and return it."""
        return self.edit(node_id, state="muted")

    def reset(self, node_id: str) -> Node:
        """Undo `pin` or `mute`, and return the node."""
        return self.edit(node_id, state="normal")

    def arrange(self, marks: Mapping[str, Mapping[str, Any]]) -> None:
        """Set the `position` (None to clear it) or `state` of many nodes, by id, in one write.

        Raises `InvalidInputError` for any other field, and then changes nothing.
        """
        with self.replica.edit() as editor:
            for node_id, given in marks.items():
                if given.keys() - {"position", "state"}:
                    raise InvalidInputError("only a position and a state can be arranged")
                cleared = {"position": None} if "position" in given else {}
                editor.mark(node_id, **cleared | node_fields(given))

    def link(self, source: str, target: str, relation: str = "references") -> None:
        """Wire two nodes: `source` "depends_on", "references" or is "related" to `target`.

        Raises `InvalidInputError` for another relation, or nodes that cannot be linked.
        """
        with self.replica.edit() as editor:
            add_links(editor, editor.graph[source], [(target, relation_of(relation))])

    def unlink(self, source: str, target: str, relation: str = "references") -> None:
        """Undo `link`. Raises `NotFoundError` if there is no such link."""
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
        """Undo a deletion from the caller's own copy of the node and its edges, and return it.

        Edges to deleted nodes are skipped. Raises `ConflictError` for a memory or a living node.
        """
        text = node_fields({name: getattr(node, name) for name in ("title", "source", "tags")})
        marks = node_fields({"state": node.state, "position": node.position})
        with self.replica.edit() as editor:
            graph, metadata = editor.graph, plain(node.metadata)
            if not (tombstone := graph[node.id]).deleted or tombstone.kind == "memory":
                raise ConflictError(Problem.NOT_RESTORABLE())
            if tombstone.is_material:
                message = roleless(plain(node.content))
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
        """Give a document the text from before it was last replaced or edited, and return it.

        That can be reverted in turn. `version` is as for `edit`. Raises `InvalidInputError` for a
        message, `NotFoundError` if there is no earlier text, and `StoreError` without the key.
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
        """Store a file's content, in place of any from the same `source`, by default its name.

        The ending of `name` tells its format. Like `add`, it takes whatever it is given, a secret
        too. Returns the node. Raises `InvalidInputError` if the content cannot be read.
        """
        return self.put_document(name, data, source=source)[0]

    def put_document(
        self, name: str, data: bytes | str, *, source: str | None = None
    ) -> tuple[Node, bool]:
        """Like `add_document`, but return the node and whether anything changed."""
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
        """Add files and folders, and return what became of each. A bad file stops no other.

        A file that has changed since it was added replaces its document, unless `existing` is
        "refuse" or "keep". `allow_secrets` lets in key and account files that are named here.
        `progress` is called after each file.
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


def described(runtime: Runtime, info: SessionInfo) -> SessionInfo:
    """`info` with the title and the `archived` that follow from the session, where none is set."""
    if not (title := info.title):
        with runtime.store.reading(info.id) as records:
            title = opening_of(filter(None, map(records.node, range(_TITLE_NODES))))
    return replace(info, title=title, archived=info.kind == "chat" and runtime.is_archived(info))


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
