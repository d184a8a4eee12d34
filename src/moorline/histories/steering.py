"""What the user did on the canvas, which a client's copy of the history knows nothing of."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from moorline.graph.graph import Graph
from moorline.graph.node import Node
from moorline.graph.times import now
from moorline.histories.history import History
from moorline.store.digests import is_altered
from moorline.store.withheld import Withheld, WithheldMessages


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
    rows = [row for source in _sources(withheld, history) for row in withheld.of_session(source)]
    rows = withheld.without_common([row for row in rows if row.digest in carried])
    copies: defaultdict[bytes, dict[bytes, Node]] = defaultdict(dict)
    for row in sorted(rows, key=lambda row: row.reason != "changed"):
        deleted = row.reason != "changed"
        copies[row.digest][row.follows] = Node(message={}, at=now(), deleted=deleted)
    return {
        at: replace(node, message={"role": history.roles[at]})
        if node.deleted
        else replace(node, message=history.turns[at], state="muted")
        for at, node in _resent(copies, history, start)
    }


def _sources(withheld: WithheldMessages, history: History) -> Iterator[str]:
    """The sessions with withheld messages that the history comes from, and is not just like."""
    past = {digest for at in range(history.past) for digest in history.digests_at(at)}
    by_session: defaultdict[str, list[Withheld]] = defaultdict(list)
    for row in withheld.said_or_chosen(past | history.digests_at(len(history) - 1)):
        by_session[row.session].append(row)
    for session, rows in by_session.items():
        in_past = [row for row in rows if row.digest in past]
        said = [row for row in in_past if row.firsthand]
        shared = {row.digest for row in said} | (withheld.firsthand_in(session) & past)
        # Anyone may say "yes", but two turns in common, or a long one, are no accident.
        if len(shared) >= min(2, history.past) or any(map(_is_long, said)):
            yield session
            continue
        # Turns that a session was only supplied with may be examples, but then others hold them.
        supplied = {row.digest for row in in_past if row.reason != "session deleted"}
        if history.has_exchange(history.past):
            ending = tuple(history.digests[-2:])
            supplied |= {row.follows for row in rows if (row.follows, row.digest) == ending}
        if supplied - withheld.still_sent(supplied, besides=session):
            yield session


def _is_long(row: Withheld) -> bool:
    return not row.ends or len(row.ends.openings) > 1


def _resent(
    copies: dict[bytes, dict[bytes, Node]], history: History, start: int
) -> Iterator[tuple[int, Node]]:
    """`copies` are by their digest, and then by that of the message before them."""
    for at in range(start, len(history)):
        for digest in history.digests_at(at) & copies.keys():
            # A new "yes" is not the one that was deleted, unless it also follows the same message.
            if at < history.past:
                yield at, next(reversed(copies[digest].values()))
            elif node := copies[digest].get(history.digests[at - 1]):
                yield at, node
