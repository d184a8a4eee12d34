"""Puts each conversation into its session in one transaction, adding only what is new."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from moorline.errors import InvalidInputError, NotFoundError
from moorline.formats.conversation import Conversation, fingerprint, renamed
from moorline.formats.report import Imported
from moorline.graph.graph import Graph
from moorline.graph.node import LINKS, Node
from moorline.graph.titles import opening_of
from moorline.phrases.problems import Problem
from moorline.store.catalog import SessionInfo, label
from moorline.store.editor import Editor
from moorline.store.replica import Replica
from moorline.store.replicas import Replicas
from moorline.text.tokens import well_formed

_TITLE_NODES = 8


class Merger:
    def __init__(self, replicas: Replicas, owner: str, user: str, project: str) -> None:
        store = replicas.services.store
        self._replicas = replicas
        self._vault = store.vault
        self._catalog = store.catalog(owner)
        scope = {"user": user, "project": project}
        self._scope: dict[str, Any] = {name: value for name, value in scope.items() if value}
        for name in self._scope.values():
            label(name, self._vault)
        self._earlier: set[str] | None = None

    def merge(
        self, conversation: Conversation, file: str, into: SessionInfo | None = None
    ) -> Imported:
        try:
            return self._merge(conversation, file, into)
        except NotFoundError:  # Another writer has just created this session, or deleted it.
            return self._merge(conversation, file, into)

    def _merge(self, conversation: Conversation, file: str, into: SessionInfo | None) -> Imported:
        if conversation.session:
            replica = self._restored_session(conversation)
        else:
            replica = self._replica(into) if into else self._session_for(conversation)
            name = replica.info.name
            ids = {node.id: self._hash(name, node.id)[:16] for node in conversation.nodes}
            conversation = renamed(conversation, ids)
        with replica.read():
            is_new = not replica.info.version
            wanted = _missing(conversation, replica.graph)
            if into and not conversation.session and len(wanted) == len(conversation.nodes):
                if replica.info.head:
                    raise InvalidInputError(Problem.SESSION_HAS_ANOTHER_CHAT(name=into.name))
                is_new = True
        # Analysis is most of the work, and no other writer waits for it here.
        wanted = [node if node.deleted else replica.services.analyse(node) for node in wanted]
        if is_new:  # Its title may quote half of a sensitive value.
            replica.known.learn([node.message for node in wanted[:_TITLE_NODES]])
        project = self._scope.get("project", replica.info.project)
        if wanted or is_new or project != replica.info.project:
            with replica.edit() as editor:
                wanted = _add(editor, conversation, wanted)
                if "project" in self._scope:
                    editor.update(project=project)
                    editor.wake()  # An archived session would not be recalled.
        return Imported(
            file=file,
            format=conversation.format,
            session_id=replica.info.id,
            name=replica.info.name,
            title=well_formed(replica.info.title or opening_of(conversation.nodes)),
            status="new" if is_new else "extended" if wanted else "unchanged",
            messages=sum(node.kind == "message" and not node.deleted for node in wanted),
            nodes=sum(not node.deleted for node in wanted),
        )

    def _session_for(self, conversation: Conversation) -> Replica:
        if self._earlier is None:
            user = self._scope.get("user", "")
            self._earlier = {info.name for info in self._catalog.page() if info.user == user}
        names = (f"{conversation.format}-{self._hash(i)[:12]}" for i in conversation.identities)
        name = next(names)
        if self._earlier and name not in self._earlier:
            name = next(filter(self._earlier.__contains__, names), name)
        # Two conversations of one import are never one session, even if they start alike.
        self._earlier.discard(name)
        fields = {"name": name, "title": conversation.title, **self._scope}
        return self._replica(SessionInfo(owner=self._catalog.owner, **fields))

    def _restored_session(self, conversation: Conversation) -> Replica:
        fields = conversation.session | self._scope
        info = SessionInfo(owner=self._catalog.owner, **fields)
        replica = self._replica(info)
        with replica.read():
            graph = replica.graph
            if not graph.nodes or any(node.id in graph for node in conversation.nodes):
                return replica
        # An unrelated session has its name.
        return self._replica(
            replace(info, name=f"{info.name[:200]}-{conversation.identities[0][:8]}")
        )

    def _replica(self, info: SessionInfo) -> Replica:
        """The stored session with this one's name, or this one. Neither is kept in memory."""
        find = self._catalog.find
        if found := find(info.name, user=info.user, credential=info.credential, kind=info.kind):
            return self._replicas.passing(found)
        return Replica(self._replicas.services, info)

    def _hash(self, *parts: str) -> str:
        """Keyed, since an identity may be made from text that is later deleted."""
        return self._vault.digest(fingerprint(*parts).encode()).hex()


def _missing(conversation: Conversation, graph: Graph) -> list[Node]:
    """What the user deleted stays deleted, and no memory of it comes in."""
    deleted = {node.id for node in graph.nodes if node.deleted}
    drawn = (edge for edge in conversation.edges if edge.relation == "derived_from")
    orphans = {edge.source for edge in drawn if edge.target in deleted}
    return [node for node in conversation.nodes if node.id not in graph and node.id not in orphans]


def _add(editor: Editor, conversation: Conversation, wanted: Sequence[Node]) -> list[Node]:
    graph, before = editor.graph, editor.info
    was_empty = not graph.nodes
    # A cut names memories by their place, which holds only in a session that starts empty.
    added = [
        editor.add(node if was_empty else replace(node, cut=None))
        for node in wanted
        if node.id not in graph
    ]
    fresh = {node.id for node in added}
    for edge in conversation.edges:
        ends = {edge.source, edge.target}
        if not ends & fresh or not all(end in graph for end in ends):
            continue
        if edge.relation not in LINKS or not any(graph[end].deleted for end in ends):
            editor.link(edge.source, edge.target, edge.relation, edge.at)
    if was_empty and conversation.session:
        state: tuple[str, ...] = ("archived", "active", "next_topic", "progress")
        state += tuple(n for n in ("title", "project", "knowledge") if not getattr(before, n))
        editor.update(
            head=conversation.head, **{name: conversation.session[name] for name in state}
        )
    elif added:
        # Someone who has carried the conversation on here stays where they are.
        carried_on = before.head and all(node.id != before.head for node in conversation.nodes)
        editor.update(head=before.head if carried_on else conversation.head)
    return added
