"""Topics: the stretches into which shifts divide a path."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from moorline.errors import InvalidInputError
from moorline.graph.graph import Graph, Path, Seqs
from moorline.graph.node import Node


@dataclass(frozen=True, slots=True)
class Topics:
    """A path's topics. A topic's id is that of the message which first opened it."""

    path: Path
    latest_shift: Node | None
    _starts: list[int]
    _stretches: dict[str, list[int]]

    @property
    def ids(self) -> list[str]:
        """In the order in which they were last left; the current one is last."""
        return list(self._stretches)

    @property
    def current(self) -> str | None:
        return next(reversed(self._stretches), None)

    def last_depth(self, topic: str) -> int:
        """Where an earlier topic was last left."""
        return self._starts[self._stretches[topic][-1] + 1] - 1

    def depths(self, topic: str | None) -> Seqs:
        """Where on the path the topic's messages are. A topic that was resumed has gaps."""
        starts, last = self._starts, len(self._starts) - 1
        stretches = [
            np.arange(starts[number], len(self.path) if number == last else starts[number + 1])
            for number in self._stretches.get(topic or "", ())
        ]
        return np.concatenate(stretches) if stretches else np.empty(0, np.int64)


_last_seen: WeakKeyDictionary[Graph, tuple[object, list[int], dict[str, list[int]]]]
_last_seen = WeakKeyDictionary()


def topics_of(path: Path) -> Topics:
    if not len(path):
        return Topics(path, None, [], {})
    graph = path.graph
    latest = path.last_among(graph.shifts)
    # Paths that share their last shift are divided alike.
    key = (graph.reshifts, (latest or path[0]).seq)
    cached = _last_seen.get(graph)
    if not cached or cached[0] != key:
        openings, shifts = {0: path[0].id}, path.among(graph.shifts)
        openings |= {graph.depth(node): node.shift.topic for node in shifts if node.shift}
        stretches: dict[str, list[int]] = {}
        for number, topic in enumerate(openings.values()):
            stretches[topic] = [*stretches.pop(topic, ()), number]
        cached = _last_seen[graph] = key, list(openings), stretches
    return Topics(path, latest, *cached[1:])


def topic_of(graph: Graph, message_id: str) -> str:
    """The topic that a message belongs to. A topic's own id stands for itself."""
    if graph[message_id].kind != "message":
        raise InvalidInputError("a topic is named by the id of one of its messages")
    return topics_of(graph.path(message_id)).current or message_id
