"""What the user did on the canvas, which a client's copy of the history knows nothing of."""

from collections.abc import Iterable
from dataclasses import replace

from moorline.graph.graph import Graph
from moorline.graph.node import Node
from moorline.histories.history import History, digest_of
from moorline.store.vault import Vault


def is_altered(node: Node, vault: Vault) -> bool:
    """Whether a message is deleted, muted, or no longer says what it arrived with."""
    return not node.sendable or (node.version > 1 and digest_of(node.message, vault) != node.digest)


def is_steered(graph: Graph) -> bool:
    """Whether a session holds anything that does not follow from its messages."""
    if graph.materials or graph.pinned or graph.chosen_shifts:
        return True
    memories = graph.select(graph.memories)
    return any(not graph.edges_from(node.id, "derived_from") for node in memories) or any(
        node.kind == "message" and (node.version > 1 or not node.sendable) for node in graph.nodes
    )


def altered_twins(graph: Graph, history: History, start: int, vault: Vault) -> dict[int, Node]:
    """For turns from `start`, which are about to be stored anew: their altered earlier copies.

    An edit made in the client forks, and all that follows it arrives a second time.
    """
    if start >= history.past:
        return {}
    altered = [node for node in graph.nodes if node.kind == "message" and is_altered(node, vault)]
    anywhere = {node.digest: node for node in altered}
    after = {(graph[node.parent].digest, node.digest): node for node in altered if node.parent}
    digests = history.digests
    # A new "yes" is not the one that was deleted, unless it also follows the same message.
    twins = {
        at: anywhere.get(digests[at])
        if at < history.past
        else after.get((digests[at - 1], digests[at]))
        for at in range(start, len(history))
    }
    return {at: node for at, node in twins.items() if node}


def in_doubt(twins: Iterable[dict[int, Node]], history: History) -> dict[int, Node]:
    """Twins from what may be other chats: their text stays there, and ours is held back."""
    held: dict[int, Node] = {}
    for at, node in (pair for found in twins for pair in found.items()):
        if node.deleted:
            held[at] = node
        else:
            held.setdefault(at, replace(node, message=history.turns[at], state="muted", version=1))
    return held
