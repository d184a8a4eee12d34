"""Locate: the session, and the message in it that is to be answered.

An application says where. A client's place is worked out in `clients/`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from moorline.errors import InvalidInputError
from moorline.graph.confines import Confines
from moorline.graph.graph import Graph, Path
from moorline.graph.node import Node, Shift
from moorline.graph.topics import topic_of
from moorline.phrases.phrase import Phrase
from moorline.store.arguments import message_node
from moorline.store.editor import Editor
from moorline.store.placing import add_links, append, parent_and_origin
from moorline.store.replica import Replica
from moorline.turn.clients.history import History
from moorline.turn.queueing import TurnLease
from moorline.turn.request import Request
from moorline.turn.retries import stored_already
from moorline.turn.runtime import Runtime
from moorline.wire import Message

_NEW_TOPIC = "new"


@dataclass(frozen=True, slots=True)
class Location:
    replica: Replica
    question: Node | None
    """What a reply answers: a question or a tool's result. In a preview it is not stored."""
    system: Sequence[Message] | None
    """Takes the place of the stored system prompt."""
    confines: Confines = field(default_factory=Confines)
    notes: Sequence[Phrase] = ()
    head: str | None = None
    """The session's newest message, once the request was stored."""

    # For a client.
    history: History | None = None
    carried: Sequence[Node] = ()
    """The node for each turn that it sent."""
    carried_tokens: int = 0
    """The size of those turns in its own copy."""
    repeats: Sequence[Node] = ()
    """The replies that an earlier attempt at this very request got."""


def locate(runtime: Runtime, request: Request, lease: TurnLease) -> Location:
    """Store an application's question. With none, it goes on from a message that is stored."""
    location = unstored(runtime, request)
    replica, question = location.replica, location.question
    if not request.focus:
        lease.take(replica, request.gone)
    if question:
        with replica.edit() as editor:
            question = _store(editor, request, question, replica.path(request.focus))
    else:
        with replica.read():
            if not len(path := replica.path(request.focus)):
                raise InvalidInputError("there is no message to answer yet")
            question = path[-1]
    return replace(location, question=question, head=replica.info.head)


def unstored(runtime: Runtime, request: Request) -> Location:
    """Where an application's question would go."""
    assert request.session
    replica, question = runtime.replicas.of(request.session), None
    if request.messages:
        if (question := message_node(request.messages[0])).role != "user":
            raise InvalidInputError("a new message must be the user's; `add` any other first")
        replica.expect(question)
        question = runtime.services.analyse(question)
    if not request.grant.project:
        return Location(replica, question, request.system)
    with replica.read():
        pooled = request.grant.would_pool(replica.info)
    return Location(replica, question, request.system, Confines(no_project=pooled))


def path_and_question(request: Request, location: Location) -> tuple[Path, Node | None, list[Node]]:
    """The path, the question if it is not on it, and what that question is still to be linked to.

    The caller holds the replica's lock.
    """
    replica, question, graph = location.replica, location.question, location.replica.graph
    linked = [graph[target] for target, _ in request.links]
    if question and question.seq >= 0:
        return replica.path(question.id), None, [] if request.messages else linked
    path = replica.path(request.focus)
    if request.focus in graph and (origin := graph[str(request.focus)]).is_material:
        linked.insert(0, origin)
    if not question:
        return path, None, linked
    history = History([question.message], replica.services.store.vault)
    if asked := stored_already(request, history, path):
        return graph.path(asked[0].id), None, linked
    topic, wish = request.topic, replica.info.next_topic
    if not topic and wish and len(path) and wish.after == path[-1].id:
        topic = wish.topic or _NEW_TOPIC
    return path, _with_topic(question, topic, graph), linked


def _store(editor: Editor, request: Request, question: Node, path: Path) -> Node:
    history = History([question.message], editor.records.vault)
    if not (asked := stored_already(request, history, path)):
        question = _with_topic(question, request.topic, editor.graph)
        return append(editor, [question], request.focus, request.links)[0]
    question = asked[0]
    add_links(editor, question, [*parent_and_origin(editor, request.focus)[1], *request.links])
    if request.topic:
        editor.mark(question.id, shift=_with_topic(question, request.topic, editor.graph).shift)
    return question


def _with_topic(question: Node, topic: str | None, graph: Graph) -> Node:
    if not topic:
        return question
    opening = question.id if topic == _NEW_TOPIC else topic_of(graph, topic)
    return replace(question, shift=Shift(opening, chosen=True))
