"""Which session a history belongs to, and where in it. Nothing here writes."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from moorline.graph.graph import Graph
from moorline.graph.messages import text_of
from moorline.graph.node import Node
from moorline.histories.history import Chat, History
from moorline.histories.matching import descend, inner_matches, overlap
from moorline.histories.steering import altered_twins, in_doubt, is_steered
from moorline.live.replica import Replica
from moorline.runtime import Runtime
from moorline.store.catalog import Hash, SessionInfo

UNANSWERED = "unanswered"
"""In a session's progress: the message at which its last request failed."""

_Finder: TypeAlias = Callable[[Graph, History], list[list[Node]]]
# The middle of an unnamed chat is recognised by this many turns, or this many characters.
_TELLING_TURNS, _TELLING_CHARACTERS = 4, 100


@dataclass(frozen=True, slots=True)
class Place:
    replica: Replica | None = None
    """None where a session is yet to be made."""
    known: Sequence[Node] = ()
    """The nodes of the first turns, as far as they are stored."""
    twins: dict[int, Node] = field(default_factory=dict)
    """Among the other turns, those that were edited, muted or deleted elsewhere."""
    after: str | None = None
    """The message that the history follows, where none of it is known."""
    claim: Literal["end", "retry"] | None = None
    """Another request has as good a right to this place, and the first to store takes it."""


@dataclass(frozen=True, slots=True)
class _Match:
    replica: Replica
    nodes: list[Node]
    at_end: bool
    """Nothing has followed these turns yet."""


class Locator:
    def __init__(self, runtime: Runtime, chat: Chat, history: History) -> None:
        self._runtime, self._chat, self._history = runtime, chat, history
        self._catalog = runtime.store.catalog(chat.owner)

    def locate(self) -> Place:
        chat, history = self._chat, self._history
        if chat.name:
            info = self._catalog.find(chat.name, user=chat.user, credential=chat.credential)
            return self._within(self._runtime.replicas.of(info)) if info else Place()
        return self._among_unnamed() if history.has_exchange(history.past) else self._opening()

    def _within(self, replica: Replica) -> Place:
        """In a named session, a history that is not recognised starts another tree."""
        history = self._history
        with replica.read():
            graph = replica.graph
            if self._chat.only_new and not history.past:
                return self._after_head(replica)
            known = descend(graph, (), history)
            if len(known) < history.past:
                inner = _likeliest(self._matches(replica, inner_matches))
                if len(inner) == 1:
                    known = inner[0].nodes
                elif self._chat.only_new and not history.has_exchange(len(known)):
                    return self._after_head(replica)
            return self._at(replica, known)

    def _after_head(self, replica: Replica) -> Place:
        path = replica.path()
        cut_off = len(path) > 1 and path[-1].metadata.get("partial")
        if cut_off and (retried := overlap(path.until(len(path) - 1), self._history)):
            return Place(replica, retried)
        return Place(replica, overlap(path, self._history), after=replica.info.head)

    def _opening(self) -> Place:
        """A first message opens a new chat, unless it is the retry of one that failed."""
        for info in self._holding("chain", self._history.chains[-1]):
            if (failed_at := info.progress.get(UNANSWERED)) and self._suits(info):
                for match in self._in_each([info], _from_root):
                    if match.nodes[-1].id == failed_at:
                        return Place(match.replica, match.nodes, claim="retry")
        return Place()

    def _among_unnamed(self) -> Place:
        history = self._history
        holders = self._holding("chain", history.chains[-1], history.chains[history.past - 1])
        matches = self._in_each(holders, _from_root)
        heads = {info.id: info.head for info in holders}
        if any(m.nodes[-1].id == heads[m.replica.info.id] != m.replica.info.head for m in matches):
            return self._among_unnamed()  # One was just taken, and others may now fit better.
        if not matches and self._is_telling():
            rarest = history.digests[max(range(history.past), key=self._characters)]
            matches = self._in_each(self._holding("digest", rarest), inner_matches)
        return self._choose(matches or self._in_each(self._sharing_most(), _from_root))

    def _choose(self, matches: list[_Match]) -> Place:
        history, likeliest = self._history, _likeliest(matches)
        if not likeliest:
            return Place()
        first = likeliest[0]
        length, alone = len(first.nodes), len(likeliest) == 1
        if not history.has_exchange(length):
            return self._afresh(likeliest)
        if alone and first.at_end:
            return self._at(first.replica, first.nodes, claim="end")
        suited = [match for match in likeliest if self._suits(match.replica.info)]
        if suited and alone:
            return self._at(first.replica, first.nodes)
        # Sessions that hold the same turns and nothing else are as good as one another.
        same = first.at_end or length == len(history)
        distinct = len({match.replica for match in likeliest}) == len(likeliest)
        if suited and same and distinct and not any(map(_is_steered, suited)):
            return self._at(suited[0].replica, suited[0].nodes, claim="end")
        return self._afresh(likeliest)

    def _at(
        self, replica: Replica, known: list[Node], claim: Literal["end"] | None = None
    ) -> Place:
        with replica.lock:
            twins = altered_twins(
                replica.graph, self._history, len(known), self._runtime.store.vault
            )
        return Place(replica, known, twins, claim=claim)

    def _afresh(self, doubtful: list[_Match]) -> Place:
        twins = [self._at(match.replica, []).twins for match in doubtful]
        return Place(twins=in_doubt(twins, self._history))

    def _sharing_most(self) -> list[SessionInfo]:
        """Whoever holds a chain holds all the shorter ones, so the longest is found by halving."""
        chains = self._history.chains[: self._history.past - 1]
        shared = bisect_left(chains, True, key=lambda chain: not self._holding("chain", chain))
        return self._holding("chain", chains[shared - 1]) if shared else []

    def _holding(self, by: Hash, best: bytes, other: bytes | None = None) -> list[SessionInfo]:
        chat = self._chat
        return self._catalog.holding(by, best, other, user=chat.user, credential=chat.credential)

    def _in_each(self, sessions: list[SessionInfo], find: _Finder) -> list[_Match]:
        replicas = map(self._runtime.replicas.of, sessions)
        return [match for replica in replicas for match in self._matches(replica, find)]

    def _matches(self, replica: Replica, find: _Finder) -> list[_Match]:
        with replica.read():
            found = filter(None, find(replica.graph, self._history))
            return [
                _Match(replica, nodes, not replica.graph.children(nodes[-1].id)) for nodes in found
            ]

    def _suits(self, info: SessionInfo) -> bool:
        """A chat that names another project or other knowledge is another chat."""
        chat = self._chat
        return chat.project in (None, info.project) and chat.knowledge in (None, info.knowledge)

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
