"""A narrower view, for a request that cannot prove the whole session to be its own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from moorline.graph.graph import Path, Seqs
from moorline.graph.memories import Memory, corrections, memories_given, standing
from moorline.graph.node import Node
from moorline.graph.visibility import Surroundings, View


@dataclass(frozen=True, slots=True)
class Confines:
    """What a prompt may not draw on, though it is visible from the focus."""

    hidden: int = 0
    """How many of the path's first messages the request did not carry."""
    among_strangers: bool = False
    """If true, hidden pins stay hidden, and unlinked material goes only to the branch that was
    newest when it was added."""
    no_project: bool = False


@dataclass(frozen=True, slots=True)
class _PathEnd(Path):
    """A path whose first messages read as muted. Depths stay as they are."""

    hidden: int

    def __getitem__(self, depth: int) -> Node:
        node = Path.__getitem__(self, depth)
        return _muted(node) if self.graph.depth(node) < self.hidden else node

    def __iter__(self) -> Iterator[Node]:
        nodes = Path.__iter__(self)
        return chain(map(_muted, islice(nodes, self.hidden)), nodes)

    def __contains__(self, node: Node) -> bool:
        return self.graph.depth(node) >= self.hidden and Path.__contains__(self, node)

    def until(self, depth: int) -> Path:
        return _PathEnd(self.graph, self.seqs[:depth], self.hidden)

    def backwards(self) -> Iterator[Node]:
        return map(self.__getitem__, range(len(self) - 1, -1, -1))

    def sizes(self) -> Seqs:
        sizes = Path.sizes(self)
        sizes[: self.hidden] = 0
        return sizes


def confined(view: View, confines: Confines) -> View:
    """The same object, if nothing in it is out of bounds."""
    around, graph, hidden = view.around, view.path.graph, confines.hidden
    foreign: set[str] = set()
    if confines.among_strangers:
        by_hand = (memory.node for memory in around.memories.values() if not memory.sources)
        unattached = (*around.loose.values(), *by_hand)
        foreign = {n.id for n in unattached if hidden or not _was_added_on(view.path, n)}
    if hidden:
        foreign |= _leaning_on_others(around.memories)
    elif not foreign:
        return view
    path = _PathEnd(graph, view.path.seqs, hidden)
    linked = {id: reach for id, reach in around.linked.items() if reach.anchor >= hidden}
    loose = {id: node for id, node in around.loose.items() if id not in foreign}
    if not confines.among_strangers:
        loose |= {n.id: n for n in view.path.among(graph.pinned) if graph.depth(n) < hidden}
    memories = memories_given(
        graph,
        lambda source: source in path or source.id in linked or source.id in loose,
        (memory.node.seq for memory in around.memories.values() if memory.id not in foreign),
    )
    corrected = corrections(graph, memories)
    return View(path, Surroundings(linked, loose, memories, standing(memories), corrected))


def _leaning_on_others(memories: dict[str, Memory]) -> set[str]:
    """Those that are more than a quotation, and may borrow hidden words; and what they replace."""
    found: set[str] = set()
    for memory in reversed(memories.values()):
        quoted = any(memory.text in source.content for source in memory.sources)
        successor = memory.superseded_by
        if (memory.sources and not quoted) or (successor and successor.id in found):
            found.add(memory.id)
    return found


def _was_added_on(path: Path, node: Node) -> bool:
    """Whether the last thing that a user had said by then is on the path."""
    earlier = (path.graph.nodes[seq] for seq in range(node.seq - 1, -1, -1))
    asked = next((each for each in earlier if each.role == "user"), None)
    return asked is None or asked in path


def _muted(node: Node) -> Node:
    return replace(node, state="muted")
