"""Memory nodes: the task, facts and summary entries share one shape."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from moorline.graph.graph import Graph
from moorline.graph.node import Node

MemoryType: TypeAlias = Literal["task", "fact", "summary"]
Status: TypeAlias = Literal["active", "ended", "uncertain", "rejected"]
"""`ended` retires what it supersedes and says nothing itself, as when a task is finished."""


@dataclass(frozen=True, slots=True)
class Memory:
    """A memory node with its edges followed. Its other fields are in the node's metadata."""

    node: Node
    sources: tuple[Node, ...]
    """The nodes it was drawn from; none if the caller wrote it."""
    superseded_by: Node | None = None

    @property
    def id(self) -> str:
        """Its node's id."""
        return self.node.id

    @property
    def text(self) -> str:
        """What it says."""
        return self.node.content

    @property
    def type(self) -> MemoryType:
        """Whether it is the task, a fact or an entry of the summary."""
        value: MemoryType = self.node.metadata["type"]
        return value

    @property
    def status(self) -> Status:
        """Whether it is active, or else why it is kept out of prompts."""
        return status_of(self.node)

    @property
    def category(self) -> str:
        """Such as `constraint` or `identity` for a fact, `open_question` for a summary entry."""
        return str(self.node.metadata.get("category", ""))

    @property
    def key(self) -> str:
        """What it is about. Two values under one key may compete."""
        return str(self.node.metadata.get("key", ""))

    @property
    def quote(self) -> str:
        """The words in its source that bear it out."""
        return str(self.node.metadata.get("quote", ""))

    @property
    def stated_in(self) -> tuple[Node, ...]:
        """The sources that say it themselves. A correction has sources, but they say otherwise."""
        return self.sources if self.quote and not self.node.metadata.get("restated") else ()

    @property
    def standing(self) -> bool:
        """Whether it is active, and nothing has superseded it."""
        return self.status == "active" and self.superseded_by is None


def status_of(node: Node) -> Status:
    status: Status = node.metadata.get("status", "active")
    return status


def takes_effect(node: Node) -> bool:
    """Whether it retires the memories that it supersedes."""
    return status_of(node) in ("active", "ended")


def sources_of(graph: Graph, memory: Node) -> tuple[Node, ...]:
    return tuple(graph[edge.target] for edge in graph.edges_from(memory.id, "derived_from"))


def is_visible(memory: Node, sources: tuple[Node, ...], is_seen: Callable[[Node], bool]) -> bool:
    return memory.sendable and all(source.sendable and is_seen(source) for source in sources)


def successor(graph: Graph, memory: Node, is_in_sight: Callable[[Node], bool]) -> Node | None:
    """One that is rejected or out of sight passes its place to whatever superseded it."""
    found, waiting, met = [], [memory.id], {memory.id}
    while waiting:
        for edge in graph.edges_to(waiting.pop(), "supersedes"):
            newer = graph[edge.source]
            if is_in_sight(newer) and takes_effect(newer):
                found.append(newer)
            elif newer.id not in met:
                met.add(newer.id)
                waiting.append(newer.id)
    return max(found, key=lambda newer: (newer.at, newer.seq)) if found else None


def memories_given(
    graph: Graph, is_seen: Callable[[Node], bool], among: Iterable[int] | None = None
) -> dict[str, Memory]:
    """The memories whose sources are all seen and unmuted, by id, oldest first."""
    visible: dict[str, tuple[Node, tuple[Node, ...]]] = {}
    for node in graph.select(graph.memories if among is None else among):
        if is_visible(node, sources := sources_of(graph, node), is_seen):
            visible[node.id] = node, sources

    def is_in_sight(node: Node) -> bool:
        return node.id in visible

    return {
        node.id: Memory(node, sources, successor(graph, node, is_in_sight))
        for node, sources in visible.values()
    }


_MOST_BINDING = ("constraint", "open_question", "decision", "preference", "identity")


def standing(memories: dict[str, Memory]) -> dict[MemoryType, list[Memory]]:
    """Those that hold: the caller's own first, then the most binding, then the newest."""
    found: dict[MemoryType, list[Memory]] = {"task": [], "fact": [], "summary": []}
    for memory in reversed(memories.values()):
        if memory.standing:
            found[memory.type].append(memory)
    ranks = {category: rank for rank, category in enumerate(_MOST_BINDING)}
    for listed in (found["fact"], found["summary"]):
        listed.sort(
            key=lambda memory: (bool(memory.sources), ranks.get(memory.category, len(ranks)))
        )
    del found["task"][1:]
    return found


def corrections(graph: Graph, memories: dict[str, Memory]) -> dict[str, list[Memory]]:
    """For each node that states an outdated fact, the facts that now hold in its place."""
    found: dict[str, list[Memory]] = {}
    latest: dict[str, Memory] = {}
    for memory in reversed(memories.values()):
        if memory.type != "fact" or not memory.superseded_by:
            continue
        current, met = memory, {memory.id}
        while current.superseded_by and current.superseded_by.id not in met:
            met.add(current.superseded_by.id)
            current = latest.get(current.superseded_by.id, memories[current.superseded_by.id])
        latest[memory.id] = current
        for source in (*memory.sources, *_echoes(graph, memory)):
            if current not in found.setdefault(source.id, []):
                found[source.id].append(current)
    return found


def _echoes(graph: Graph, memory: Memory) -> list[Node]:
    """Replies that repeat a fact's value, as in "Noted, $5,000"."""
    value = str(memory.node.metadata.get("value", "")).casefold()
    replies = (reply for source in memory.sources for reply in graph.children(source.id))
    return [r for r in replies if value and r.role == "assistant" and value in r.content.casefold()]
