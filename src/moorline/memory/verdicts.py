"""Drift verdicts on a session's messages. The caller holds the replica's lock."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from moorline.drift import LOOKBACK, THRESHOLD, Drift, Topic, Turn, judge, profile
from moorline.embed.embedder import Vectors
from moorline.graph.graph import Path
from moorline.graph.node import Node
from moorline.graph.topics import topics_of
from moorline.recall import encode
from moorline.store.replica import Replica, attach, entry_of

_SPOKEN = ("user", "assistant")
_SCANNED = 20 * LOOKBACK
_EARLIER_TOPICS = 60
_PROFILE_TURNS = 12
_TERM_PASSAGES = 4


@dataclass(slots=True)
class _Readings:
    """The next verdict looks back on nearly the same turns, so what was read in them is kept."""

    recent: dict[int, Turn] = field(default_factory=dict)
    profiles: dict[str, tuple[object, Topic]] = field(default_factory=dict)
    """By topic, each with the state of the topic that it was made from."""


def is_spoken(node: Node) -> bool:
    return node.role in _SPOKEN and node.sendable and bool(node.passages)


def recent_nodes(history: Path) -> list[Node]:
    """The last things said, oldest first."""
    return list(islice(filter(is_spoken, islice(history.backwards(), _SCANNED)), LOOKBACK))[::-1]


def turn_of(node: Node, vector: Vectors | None = None) -> Turn:
    terms = [term for passage in node.passages[:_TERM_PASSAGES] for term in passage.terms.split()]
    return Turn(node.role, node.content, terms, vector)


def embed_now(replica: Replica, nodes: Sequence[Node]) -> None:
    """Give vectors to the few nodes that a verdict needs, ahead of the background work."""
    index, embedder = replica.index(), replica.services.embedder
    entries = {
        node.seq: entry
        for node in nodes
        if len(node.passages) <= _TERM_PASSAGES
        and not replica.has_vectors(node.seq)
        and index.vector(node.seq) is None
        and (entry := entry_of(node, replica.graph))
    }
    if entries and embedder and embedder.ready:
        for seq, blob in zip(entries, encode(list(entries.values()), embedder), strict=True):
            attach(index, seq, blob)


def verdict(replica: Replica, history: Path, message: Turn, threshold: float | None) -> Drift:
    embedder, readings = replica.services.embedder, replica.derived(_Readings)
    readings.recent = _turns(replica, recent_nodes(history), readings.recent)
    recent = list(readings.recent.values())
    threshold = THRESHOLD if threshold is None else threshold
    name = embedder.name if embedder else ""
    return judge(message, recent, _earlier_topics(replica, history), threshold, embedder=name)


def _turns(replica: Replica, nodes: Sequence[Node], known: Mapping[int, Turn]) -> dict[int, Turn]:
    index = replica.index()
    turns = {node.seq: known.get(node.seq) or turn_of(node) for node in nodes}
    for seq, turn in turns.items():
        if turn.vector is None:
            turn.vector = index.vector(seq)
    return turns


def _earlier_topics(replica: Replica, history: Path) -> Iterator[Topic]:
    topics, profiles = topics_of(history), replica.derived(_Readings).profiles
    for topic in topics.ids[-_EARLIER_TOPICS - 1 : -1]:
        ends = history[topics.last_depth(topic)].seq, replica.graph[topic].seq
        state = ends, [replica.has_vectors(seq) for seq in ends]
        known = profiles.get(topic)
        if not known or known[0] != state:
            nodes = map(history.__getitem__, topics.depths(topic).tolist())
            spoken = list(islice(filter(is_spoken, nodes), _PROFILE_TURNS))
            turns = list(_turns(replica, spoken, {}).values())
            known = profiles[topic] = state, profile(topic, turns)
        yield known[1]
