"""Which session a history belongs to, and where in it. Nothing here writes.

With no name to go by, a history joins a session only if it holds a turn that was really said
there. Examples and scripted lines, which any number of people may send, never count.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from heapq import nlargest
from typing import Literal, TypeAlias

from moorline.errors import ConflictError
from moorline.graph.graph import Graph
from moorline.graph.messages import text_of
from moorline.graph.node import Node
from moorline.histories.history import Chat, History
from moorline.histories.matching import descend, inner_matches, is_from_root, overlap
from moorline.histories.retries import answer_given, left_aside
from moorline.histories.steering import is_steered
from moorline.live.replica import Replica
from moorline.runtime import Runtime
from moorline.store.catalog import HOLDERS, Hash, SessionInfo

# Keys of a session's progress.
UNANSWERED = "unanswered"
"""The message at which its last request failed."""
NAMED = "named"
"""A client has sent its generated name back, so requests with no name no longer join it."""
MIXED = "mixed"
"""A request with no name has joined it on a guess, so it may hold more than one person's turns."""

_Finder: TypeAlias = Callable[[Graph, History], list[list[Node]]]
# The middle of an unnamed chat is recognised by this many turns, or this many characters.
_TELLING_TURNS, _TELLING_CHARACTERS = 4, 100
_TURNS_LOOKED_UP = 5


@dataclass(frozen=True, slots=True)
class Place:
    replica: Replica | None = None
    """None where a session is yet to be made."""
    known: Sequence[Node] = ()
    """The nodes of the first turns, as far as they are stored."""
    after: str | None = None
    """The message that the history follows, where none of it is known."""
    claim: Literal["end", "retry"] | None = None
    """Another request has as good a right to this place, and the first to store takes it."""
    guessed: bool = False
    """The session may be a stranger's, whose chat has these turns in common with this one."""
    answer: Node | None = None
    """The reply that an earlier attempt at this very request got."""


@dataclass(frozen=True, slots=True)
class _Match:
    replica: Replica
    nodes: list[Node]
    from_root: bool
    at_end: bool
    """Nothing has followed these turns yet."""
    firsthand: bool
    """One of these turns was said in this session."""


class Locator:
    def __init__(self, runtime: Runtime, chat: Chat, history: History) -> None:
        self._runtime, self._chat, self._history = runtime, chat, history
        self._catalog = runtime.store.catalog(chat.owner)

    def locate(self) -> Place:
        chat, history = self._chat, self._history
        if chat.name:
            info = self._catalog.find(chat.name, user=chat.user, credential=chat.credential)
            return self._within(self._runtime.replicas.of(info)) if info else Place()
        matches = self._among_unnamed() if history.has_exchange(history.past) else []
        return self._choose(matches) if matches else self._opening()

    def _within(self, replica: Replica) -> Place:
        """In a named session, a history that is not recognised starts another tree."""
        chat, history = self._chat, self._history
        with replica.read():
            graph = replica.graph
            if chat.only_new and replica.info.progress.get(MIXED):
                raise ConflictError(
                    "requests with no session name have continued this session, so its history may "
                    "be someone else's. Name a session from its first request on"
                )
            if answer := answer_given(replica, chat, history):
                return Place(replica, answer=answer)
            if chat.only_new and not history.past:
                return self._after_head(replica)
            known = descend(graph, (), history)
            if len(known) < history.past:
                inner = _likeliest(self._matches(replica, inner_matches))
                if len(inner) == 1:
                    known = inner[0].nodes
                elif chat.only_new and not history.has_exchange(len(known)):
                    return self._after_head(replica)
            return Place(replica, known)

    def _after_head(self, replica: Replica) -> Place:
        path, history = replica.path(), self._history
        cut_off = len(path) > 1 and path[-1].metadata.get("partial")
        if cut_off and (retried := overlap(path.until(len(path) - 1), history)):
            return Place(replica, retried)
        known = overlap(path, history) or left_aside(replica, history)
        return Place(replica, known, after=replica.info.head)

    def _opening(self) -> Place:
        """A history that continues no session opens a new one, unless it is a retry."""
        for info in self._holding("chain", self._history.chains[-1]):
            if self._chat.idempotency_key and (place := self._answered(info)):
                return place
            if (failed_at := info.progress.get(UNANSWERED)) and self._may_join(info):
                for match in self._in_each([info], _from_root):
                    if match.nodes[-1].id == failed_at:
                        return Place(match.replica, match.nodes, claim="retry")
        return Place()

    def _answered(self, info: SessionInfo) -> Place | None:
        with self._runtime.replicas.of(info).read() as replica:
            answer = answer_given(replica, self._chat, self._history)
        return Place(replica, answer=answer) if answer else None

    def _among_unnamed(self) -> list[_Match]:
        """The likeliest places for the history."""
        history = self._history
        holders = self._holding("chain", history.chains[-1], history.chains[history.past - 1])
        matches = self._in_each(holders, _from_root)
        heads = {info.id: info.head for info in holders}
        if any(m.nodes[-1].id == heads[m.replica.info.id] != m.replica.info.head for m in matches):
            return self._among_unnamed()  # One was just taken, and others may now fit better.
        if not any(match.firsthand for match in matches):
            matches = self._by_parts()
        matches = [match for match in matches if match.firsthand]
        if len({match.replica for match in matches if not match.from_root}) > 1:
            # These turns are common, and each chat that holds them began in its own way.
            matches = [match for match in matches if match.from_root]
        return _likeliest(matches)

    def _by_parts(self) -> list[_Match]:
        """For a history that is the end of a chat, or that leaves one midway."""
        chat, history = self._chat, self._history
        last_firsthand = partial(
            self._catalog.last_firsthand, user=chat.user, credential=chat.credential
        )
        if not last_firsthand("digest", history.digests[: history.past]):
            return []
        holders = self._holding_rare_turn()
        inner = self._in_each(holders, inner_matches)
        found = [m for m in inner if m.firsthand and (m.from_root or self._is_telling())]
        if chain := last_firsthand("chain", history.chains[: history.past]):
            holders += self._holding("chain", chain)
        return found or self._in_each({info.id: info for info in holders}.values(), _from_root)

    def _holding_rare_turn(self) -> list[SessionInfo]:
        """Every session that may hold the history's past, if a turn narrows them to a few."""
        history = self._history
        for at in nlargest(_TURNS_LOOKED_UP, range(history.past), key=self._characters):
            holders = self._holding("digest", history.digests[at], firsthand=False)
            if 0 < len(holders) < HOLDERS:
                return holders
        return []

    def _choose(self, likeliest: list[_Match]) -> Place:
        history, first = self._history, likeliest[0]
        if self._chat.idempotency_key and len(first.nodes) == len(history):
            for match in likeliest:
                if place := self._answered(match.replica.info):
                    return place
        joinable = [match for match in likeliest if self._may_join(match.replica.info)]
        if len(likeliest) == 1 and first.at_end and not first.replica.info.progress.get(NAMED):
            return Place(first.replica, first.nodes, claim="end", guessed=not first.from_root)
        if joinable and len(likeliest) == 1:
            return Place(first.replica, first.nodes, guessed=True)
        # Sessions that hold the same turns and nothing else are as good as one another.
        same = first.at_end or len(first.nodes) == len(history)
        distinct = len({match.replica for match in likeliest}) == len(likeliest)
        if joinable and same and distinct and not any(map(_is_steered, joinable)):
            return Place(joinable[0].replica, joinable[0].nodes, claim="end", guessed=True)
        return Place()

    def _holding(
        self, by: Hash, best: bytes, other: bytes | None = None, firsthand: bool = True
    ) -> list[SessionInfo]:
        chat = self._chat
        return self._catalog.holding(
            by, best, other, user=chat.user, credential=chat.credential, firsthand=firsthand
        )

    def _in_each(self, sessions: Iterable[SessionInfo], find: _Finder) -> list[_Match]:
        replicas = map(self._runtime.replicas.of, sessions)
        return [match for replica in replicas for match in self._matches(replica, find)]

    def _matches(self, replica: Replica, find: _Finder) -> list[_Match]:
        with replica.read():
            graph = replica.graph
            return [
                _Match(
                    replica,
                    nodes,
                    from_root=is_from_root(graph, nodes),
                    at_end=not graph.children(nodes[-1].id),
                    firsthand=self._was_said_in(replica, nodes),
                )
                for nodes in filter(None, find(graph, self._history))
            ]

    def _was_said_in(self, replica: Replica, nodes: list[Node]) -> bool:
        history, head = self._history, replica.path()[-1] if replica.info.head else None
        # A client that reshapes replies is known by the question that the last one answered.
        reshaped = head and head.firsthand and head.parent == nodes[-1].id
        return history.has_exchange(len(nodes)) and (
            any(node.firsthand and node.role == "assistant" for node in reversed(nodes))
            or bool(reshaped and nodes[-1].firsthand and len(nodes) == history.past - 1)
        )

    def _may_join(self, info: SessionInfo) -> bool:
        """A chat that names another project or other knowledge is another chat."""
        chat = self._chat
        suits = chat.project in (None, info.project) and chat.knowledge in (None, info.knowledge)
        return suits and not info.progress.get(NAMED)

    def _is_telling(self) -> bool:
        past = self._history.past
        characters = map(self._characters, range(past))
        return past >= _TELLING_TURNS or sum(characters) >= _TELLING_CHARACTERS

    def _characters(self, at: int) -> int:
        return len(text_of(self._history.turns[at])) if self._history.digests[at] else 0


def _from_root(graph: Graph, history: History) -> list[list[Node]]:
    return [descend(graph, (), history)]


def _likeliest(matches: list[_Match]) -> list[_Match]:
    """The longest; and of those, any that a next turn would simply continue."""
    best = max(((len(match.nodes), match.at_end) for match in matches), default=None)
    return [match for match in matches if (len(match.nodes), match.at_end) == best]


def _is_steered(match: _Match) -> bool:
    with match.replica.lock:
        return is_steered(match.replica.graph)
