"""What a request shares with other sessions, and what of its own session it is sent."""

from collections.abc import Sequence

from moorline.graph.confines import Confines
from moorline.graph.node import Node
from moorline.histories.history import Chat
from moorline.histories.matching import is_from_root
from moorline.store.replica import Replica


def project_to_join(chat: Chat) -> str | None:
    if chat.user_missing and not chat.is_one_person:
        return None
    return chat.project or chat.grant.default_project(chat.user)


def confines_of(chat: Chat, replica: Replica, nodes: Sequence[Node]) -> Confines:
    """A name proves that a session is the caller's. With none, only the turns it carried are."""
    with replica.lock:
        graph, info = replica.graph, replica.info
        proven = bool(chat.name) and not info.progress.mixed
        hidden = 0 if proven or is_from_root(graph, nodes) else graph.depth(nodes[0])
    chosen = proven and not chat.user_missing and (chat.project or not chat.grant.would_pool(info))
    return Confines(
        hidden=hidden,
        among_strangers=not (proven or chat.is_one_person),
        no_project=not (chosen or chat.is_one_person),
    )


def notes_on(chat: Chat, has_past: bool) -> list[str]:
    """What the request asked for, and does not get."""
    notes = []
    if (chat.project or chat.grant.project) and not project_to_join(chat):
        notes.append("The session was not put in the project, since no end user is named.")
    if chat.only_new and has_past and not chat.name:
        notes.append("No earlier turns are supplied, since no session is named.")
    return notes
