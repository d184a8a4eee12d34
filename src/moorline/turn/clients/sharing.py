"""What a request shares with other sessions, and what of its own session it is sent."""

from collections.abc import Sequence

from moorline.graph.confines import Confines
from moorline.graph.node import Node
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.store.replica import Replica
from moorline.turn.clients.matching import is_from_root
from moorline.turn.request import Request


def project_to_join(request: Request) -> str | None:
    if request.user_missing and not request.is_one_person:
        return None
    return request.project or request.grant.default_project(request.user)


def confines_of(request: Request, replica: Replica, nodes: Sequence[Node]) -> Confines:
    """A name proves that a session is the caller's. With none, only the turns it carried are."""
    with replica.lock:
        graph, info = replica.graph, replica.info
        proven = bool(request.name) and not info.progress.mixed
        hidden = 0 if proven or is_from_root(graph, nodes) else graph.depth(nodes[0])
    chosen = (
        proven
        and not request.user_missing
        and (request.project or not request.grant.would_pool(info))
    )
    return Confines(
        hidden=hidden,
        among_strangers=not (proven or request.is_one_person),
        no_project=not (chosen or request.is_one_person),
    )


def notes_on(request: Request, has_past: bool) -> list[Phrase]:
    """What the request asked for, and does not get."""
    notes = []
    if (request.project or request.grant.project) and not project_to_join(request):
        notes.append(Reason.PROJECT_NOT_JOINED())
    if request.only_new and has_past and not request.name:
        notes.append(Reason.HISTORY_NOT_SUPPLIED())
    return notes
