"""What the user did on the canvas, which a client's copy of the history knows nothing of."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeVar

from moorline.graph.graph import Graph
from moorline.graph.node import Node
from moorline.graph.times import now
from moorline.store.digests import is_altered
from moorline.store.withheld import Withheld, WithheldMessages
from moorline.turn.clients.history import History
from moorline.wire import said

_Copy = TypeVar("_Copy")


def is_steered(graph: Graph) -> bool:
    """Whether a session holds anything that does not follow from its messages."""
    if graph.materials or graph.pinned or graph.chosen_shifts:
        return True
    memories = graph.select(graph.memories)
    return any(not graph.edges_from(node.id, "derived_from") for node in memories) or any(
        node.kind == "message" and (node.version > 1 or not node.sendable) for node in graph.nodes
    )


def altered_here(graph: Graph, history: History, start: int) -> dict[int, Node]:
    """For turns from `start`, which are about to be stored anew: their altered earlier copies.

    An edit made in the client forks, and all that follows it arrives a second time.
    """
    messages = (node for node in graph.nodes if node.kind == "message")
    copies: defaultdict[bytes, dict[bytes, Node]] = defaultdict(dict)
    for node in (node for node in messages if is_altered(node, history.vault)):
        copies[node.digest][graph[node.parent].digest if node.parent else b""] = node
    return dict(_resent(copies, history, start))


def withheld_elsewhere(withheld: WithheldMessages, history: History, start: int) -> dict[int, Node]:
    """Likewise, from the other sessions that the history comes from, deleted ones included.

    They may only be alike, so what was edited there is held back here and not shown.
    """
    if not withheld.exist():
        return {}
    carried = {digest for at in range(len(history)) for digest in history.digests_at(at)}
    known = [row for source in _sources(withheld, history) for row in withheld.of_session(source)]
    rows = withheld.without_common([row for row in known if row.digest in carried])
    copies: defaultdict[bytes, dict[bytes, Withheld]] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: row.reason != "changed"):
        copies[row.digest][row.follows] = row
    found = dict(_resent(copies, history, start))
    found |= _reshaped(known, found, history, start)
    return {
        at: Node(message=history.turns[at], at=now(), state="muted")
        if row.reason == "changed"
        else Node(message=said(history.roles[at]), at=now(), deleted=True)
        for at, row in found.items()
    }


def _reshaped(
    rows: list[Withheld], found: dict[int, Withheld], history: History, start: int
) -> dict[int, Withheld]:
    """Withheld turns that a client has reshaped, known by the unchanged ones beside them."""
    by_digest, by_parent = {r.digest: r for r in rows}, {r.follows: r for r in rows}
    beside = {}
    for at in range(start, history.past):
        if history.digests_at(at) & by_digest.keys():
            continue
        before, after = found.get(at - 1), found.get(at + 1)
        if after and after.follows in by_digest:
            beside[at] = by_digest[after.follows]
        elif before and before.digest in by_parent and history.roles[at] != "user":
            beside[at] = by_parent[before.digest]
    return beside


def _sources(withheld: WithheldMessages, history: History) -> Iterator[str]:
    """The sessions with withheld messages that the history comes from, and is not just like."""
    places = {digest: at for at in range(history.past) for digest in history.digests_at(at)}
    by_session: defaultdict[str, list[Withheld]] = defaultdict(list)
    for row in withheld.said_or_chosen(places.keys() | history.digests_at(len(history) - 1)):
        by_session[row.session].append(row)

    def is_telling(row: Withheld) -> bool:
        """Anyone may say "yes", but hardly something long, or after the same message."""
        at, marks = places[row.digest], len(row.ends.openings) if row.ends else 0
        is_long = marks >= (1 if history.roles[at] == "assistant" else 2)
        return is_long or not at or row.follows in history.digests_at(at - 1)

    for session, rows in by_session.items():
        in_past = [row for row in rows if row.digest in places]
        said = {row.digest for row in in_past if row.firsthand} | withheld.firsthand_in(session)
        # Examples and stock replies are telling too, but then other sessions hold them.
        telling = {row.digest for row in in_past if is_telling(row)}
        if history.has_exchange(history.past):
            ending = tuple(history.digests[-2:])
            telling |= {row.follows for row in rows if (row.follows, row.digest) == ending}
        if len(said & places.keys()) >= min(2, history.past) or (
            telling - withheld.still_sent(telling, besides=session)
        ):
            yield session


def _resent(
    copies: dict[bytes, dict[bytes, _Copy]], history: History, start: int
) -> Iterator[tuple[int, _Copy]]:
    """`copies` are by their digest, and then by that of the message before them."""
    for at in range(start, len(history)):
        for digest in history.digests_at(at) & copies.keys():
            # A new "yes" is not the one that was deleted, unless it also follows the same message.
            if at < history.past:
                yield at, next(reversed(copies[digest].values()))
            elif copy := copies[digest].get(history.digests[at - 1]):
                yield at, copy
