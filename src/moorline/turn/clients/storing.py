"""Stores the turns of a history that are new."""

import secrets
import string
from collections.abc import Mapping
from dataclasses import replace

from moorline.graph.node import ROOT, Node
from moorline.store.arguments import message_node, session_fields
from moorline.store.catalog import SessionInfo
from moorline.store.editor import Editor
from moorline.store.placing import append
from moorline.store.replica import Replica
from moorline.turn.clients.history import History
from moorline.turn.clients.matching import descend
from moorline.turn.clients.recognising import Recognised
from moorline.turn.clients.sharing import project_to_join
from moorline.turn.request import Request
from moorline.turn.runtime import Runtime


class TakenError(Exception):
    """Another request claimed the place first, so the history has to be located again."""


def store_turns(
    runtime: Runtime,
    request: Request,
    history: History,
    recognised: Recognised,
    substitutes: Mapping[int, Node],
) -> tuple[Replica, list[Node]]:
    """The session, and a node for each turn."""
    unknown = range(len(recognised.known), len(history))
    fresh = [_node(runtime, history, at, substitutes.get(at)) for at in unknown]
    fields = session_fields(
        title=None, project=project_to_join(request), knowledge=request.knowledge
    )
    replica = recognised.replica or runtime.replicas.of(_new_session(runtime, request))
    with replica.edit() as editor:
        stored = list(recognised.known)
        if stored or not recognised.after:  # An identical request may have just stored more.
            stored = descend(editor.graph, stored, history)
        _claim(editor, recognised, stored, complete=len(stored) == len(history))
        _note_whose(editor, request, recognised)
        parent = stored[-1].id if stored else recognised.after or ROOT
        stored += append(editor, fresh[len(stored) - len(recognised.known) :], parent)
        editor.update(**fields, head=stored[-1].id)
        editor.wake()
    return replica, stored


def _claim(editor: Editor, recognised: Recognised, stored: list[Node], complete: bool) -> None:
    if recognised.claim == "retry" and editor.info.progress.unanswered != stored[-1].id:
        raise TakenError
    if recognised.claim == "end" and not complete and editor.graph.children(stored[-1].id):
        raise TakenError
    if editor.info.progress.unanswered:
        editor.note_progress(unanswered=None)


def _note_whose(editor: Editor, request: Request, recognised: Recognised) -> None:
    if not request.name and editor.info.progress.named:
        raise TakenError
    if request.name == editor.info.id:
        editor.note_progress(named=True)
    elif recognised.guessed and not request.is_one_person:
        editor.note_progress(mixed=True)


def _node(runtime: Runtime, history: History, at: int, substitute: Node | None) -> Node:
    is_question = at == len(history) - 1 and history.roles[at] != "assistant"
    node = replace(
        message_node(substitute.message if substitute else history.turns[at]),
        digest=history.digests[at],
        firsthand=is_question,
    )
    if substitute:
        node = replace(
            node, deleted=substitute.deleted, state=substitute.state, version=substitute.version
        )
    return node if node.deleted else runtime.services.analyse(node)


def _new_session(runtime: Runtime, request: Request) -> SessionInfo:
    if request.name:
        return runtime.store.catalog(request.owner).create(request.identity)
    # Letters only: digits could pass for a phone number, and the name would be stored masked.
    name = "".join(secrets.choice(string.ascii_lowercase) for _ in range(16))
    return replace(request.identity, id=name, name=name)
