"""The client's own messages, with what was deleted, muted or edited on the canvas replaced."""

from collections.abc import Mapping

from moorline.assemble.wording import ENGLISH
from moorline.graph.node import Node
from moorline.graph.times import now
from moorline.histories.history import Chat, History, is_system, readable_text
from moorline.histories.locating import Place
from moorline.histories.pasted import Pastes
from moorline.histories.steering import altered_here, withheld_elsewhere
from moorline.store.digests import is_altered
from moorline.store.store import Store
from moorline.wire import Message, blanked, with_content_of, without_stale_reasoning


def substitutes(
    store: Store, chat: Chat, history: History, place: Place, pastes: Pastes
) -> dict[int, Node]:
    """What takes the place of turns that are not stored yet, but hold withheld text."""
    start, found = len(place.known), dict[int, Node]()
    for at in (at for at in range(start, len(history)) if history.roles[at] == "user"):
        turn, follows = history.turns[at], history.digests[at - 1] if at else None
        if (
            pastes.quotes_withheld(readable_text(turn), follows=follows)
            and (cleaned := pastes.cleaned(turn)) is not turn
        ):
            # Stored as an edit of what was sent, so that it is cleaned when it is sent again.
            found[at] = Node(message=cleaned, at=now(), version=2, digest=history.digests[at])
    if start < history.past:
        withheld = store.catalog(chat.owner).withheld(user=chat.user, credential=chat.credential)
        found |= withheld_elsewhere(withheld, history, start)
        if place.replica:
            with place.replica.lock:
                found |= altered_here(place.replica.graph, history, start)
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
