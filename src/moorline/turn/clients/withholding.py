"""The client's own messages, with what was deleted, muted or edited on the canvas replaced."""

from collections.abc import Mapping

from moorline.assemble.wording import ENGLISH
from moorline.graph.node import Node
from moorline.graph.times import now
from moorline.store.digests import is_altered
from moorline.store.store import Store
from moorline.turn.clients.history import History, is_system, readable_text
from moorline.turn.clients.pasted import Pastes
from moorline.turn.clients.recognising import Recognised
from moorline.turn.clients.steering import altered_here, withheld_elsewhere
from moorline.turn.request import Request
from moorline.wire import Message, blanked, with_content_of, without_stale_reasoning


def substitutes(
    store: Store, request: Request, history: History, recognised: Recognised, pastes: Pastes
) -> dict[int, Node]:
    """What takes the place of turns that are not stored yet, but hold withheld text."""
    start, found = len(recognised.known), dict[int, Node]()
    for at in (at for at in range(start, len(history)) if history.roles[at] == "user"):
        turn, follows = history.turns[at], history.digests[at - 1] if at else None
        if (
            pastes.quotes_withheld(readable_text(turn), follows=follows)
            and (cleaned := pastes.cleaned(turn)) is not turn
        ):
            # Stored as an edit of what was sent, so that it is cleaned when it is sent again.
            found[at] = Node(message=cleaned, at=now(), version=2, digest=history.digests[at])
    if start < history.past:
        withheld = store.catalog(request.owner).withheld(
            user=request.user, credential=request.credential
        )
        found |= withheld_elsewhere(withheld, history, start)
        if recognised.replica:
            with recognised.replica.lock:
                found |= altered_here(recognised.replica.graph, history, start)
    return found


def without_altered(history: History, nodes: Mapping[int, Node]) -> list[Message]:
    """Each message keeps its place, so whatever order the upstream took, it still takes.

    `nodes` are the stored turns and the substitutes, by their place in the history.
    """
    altered = {at: node for at, node in nodes.items() if is_altered(node, history.vault)}
    if not altered:
        return history.messages
    turns = [
        _in_place_of(turn, altered[at]) if at in altered else turn
        for at, turn in enumerate(history.turns)
    ]
    for at in range(min(altered), len(turns)):
        if history.roles[at] == "assistant" and history.digests[at]:
            turns[at] = without_stale_reasoning(turns[at])
    remaining = iter(turns)
    return [message if is_system(message) else next(remaining) for message in history.messages]


def _in_place_of(message: Message, node: Node) -> Message:
    return (
        with_content_of(message, node.message)
        if node.sendable
        else blanked(message, ENGLISH.deleted)
    )
