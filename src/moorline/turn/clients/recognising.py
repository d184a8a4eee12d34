"""Which session a history belongs to, and where in it. Nothing here writes.

With no name to go by, a history joins a session only if it holds a turn that was really said
there. Examples and scripted lines, which any number of people may send, never count.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import islice
from typing import Literal, TypeAlias

from moorline.errors import ConflictError
from moorline.graph.graph import Graph
from moorline.graph.node import Node
from moorline.phrases.problems import Problem
from moorline.store.catalog import HOLDERS, Hash, SessionInfo
from moorline.store.replica import Replica
from moorline.turn.clients.history import History
from moorline.turn.clients.matching import descend, inner_matches, is_from_root
from moorline.turn.clients.steering import is_steered
from moorline.turn.request import Request
from moorline.turn.retries import answers_given, stored_already
from moorline.turn.runtime import Runtime
from moorline.wire import text_of

_Finder: TypeAlias = Callable[[Graph, History], list[list[Node]]]
# The middle of an unnamed chat is recognised by this many turns, or this many characters.
_TELLING_TURNS, _TELLING_CHARACTERS = 4, 100
_TURNS_LOOKED_UP = 5
_MOST_EDITS = 3
"""An exchange that more messages follow has become an example, which many people send."""


@dataclass(frozen=True, slots=True)
class Recognised:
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
    answers: Sequence[Node] = ()
    """The replies that an earlier attempt at this very request got."""
    passed_over: bool = False
    """A session that was changed on the canvas fits too, but may be a stranger's."""


@dataclass(frozen=True, slots=True)
class _Match:
    replica: Replica
    nodes: list[Node]
    from_root: bool
    forks: int
    """How many messages follow these turns."""
    firsthand: bool
    """One of these turns is a reply that was given in this session."""

    @property
    def at_end(self) -> bool:
        return not self.forks


class Recogniser:
    def __init__(self, runtime: Runtime, request: Request, history: History) -> None:
        self._runtime, self._request, self._history = runtime, request, history
        self._catalog = runtime.store.catalog(request.owner)

    def recognise(self) -> Recognised:
        request, history = self._request, self._history
        if request.name:
            info = self._catalog.find(
                request.name, user=request.user, credential=request.credential
            )
            return self._within(self._runtime.replicas.of(info)) if info else Recognised()
        matches = self._among_unnamed() if history.has_exchange(history.past) else []
        return self._choose(matches) if matches else self._opening()

    def _within(self, replica: Replica) -> Recognised:
        """In a named session, a history that is not recognised starts another tree."""
        request, history = self._request, self._history
        with replica.read():
            graph = replica.graph
            if request.only_new and replica.info.progress.mixed:
                raise ConflictError(Problem.SESSION_MAY_BE_SHARED())
            if answers := answers_given(replica, request, history):
                return Recognised(replica, answers=answers)
            if request.only_new and not history.past:
                return self._after_head(replica)
            known = descend(graph, (), history)
            if len(known) < history.past:
                inner = _likeliest(self._matches(replica, inner_matches))
                if len(inner) == 1:
                    known = inner[0].nodes
                elif request.only_new and not history.has_exchange(len(known)):
                    return self._after_head(replica)
            return Recognised(replica, known)

    def _after_head(self, replica: Replica) -> Recognised:
        known = stored_already(self._request, self._history, replica.path())
        return Recognised(replica, known, after=replica.info.head)

    def _opening(self) -> Recognised:
        """A history that continues no session opens a new one, unless it is a retry."""
        for info in self._holding("chain", self._history.chains[-1]):
            if self._request.idempotency_key and (recognised := self._answered(info)):
                return recognised
            if (failed_at := info.progress.unanswered) and self._may_join(info):
                for match in self._in_each([info], _from_root):
                    if match.nodes[-1].id == failed_at:
                        return Recognised(match.replica, match.nodes, claim="retry")
        return Recognised()

    def _answered(self, info: SessionInfo) -> Recognised | None:
        with self._runtime.replicas.of(info).read() as replica:
            answers = answers_given(replica, self._request, self._history)
        return Recognised(replica, answers=answers) if answers else None

    def _among_unnamed(self) -> list[_Match]:
        """The places where some of the history was said."""
        history = self._history
        holders = self._holding("chain", history.chains[-1], history.chains[history.past - 1])
        matches = self._in_each(holders, _from_root)
        heads = {info.id: info.head for info in holders}
        if any(m.nodes[-1].id == heads[m.replica.info.id] != m.replica.info.head for m in matches):
            return self._among_unnamed()  # One was just taken, and others may now fit better.
        matches = [match for match in matches if match.firsthand] or self._by_parts()
        if len({match.replica for match in matches if not match.from_root}) > 1:
            # These turns are common, and each chat that holds them began in its own way.
            return [match for match in matches if match.from_root]
        return matches

    def _by_parts(self) -> list[_Match]:
        """For a history that is the end of a chat, leaves one midway, or has been reshaped."""
        history = self._history
        if not (last_said := self._last_firsthand("digest", history.digests)):
            return []
        holders = self._holding_rare_turn()
        inner = self._in_each(holders, inner_matches)
        if found := [m for m in inner if m.firsthand and (m.from_root or self._is_telling())]:
            return found
        holders += self._holding("digest", last_said)
        if chain := self._last_firsthand("chain", history.chains):
            holders += self._holding("chain", chain)
        matches = self._in_each({info.id: info for info in holders}.values(), _from_root)
        return [match for match in matches if match.firsthand] or self._reshaped(matches)

    def _reshaped(self, matches: list[_Match]) -> list[_Match]:
        """The one session whose last question or reply the history holds, after a shared start.

        Some clients rewrite replies, unwrap earlier questions, or keep examples before a window.
        """
        history = self._history

        def turns_held(match: _Match) -> int:
            rest = set(history.digests[len(match.nodes) - 1 : history.past])
            with match.replica.lock:
                last = islice(match.replica.path().backwards(), 2)
                return sum(node.firsthand and node.digest in rest for node in last)

        held = [(turns_held(m), m) for m in matches if history.has_exchange(len(m.nodes))]
        most = max((count for count, _ in held), default=0)
        best = [match for count, match in held if count == most > 0]
        # Such a client forks at every turn, which does not make its start an example.
        return [replace(best[0], forks=min(best[0].forks, 1))] if len(best) == 1 else []

    def _last_firsthand(self, by: Hash, hashes: list[bytes]) -> bytes | None:
        request, past = self._request, hashes[: self._history.past]
        return self._catalog.last_firsthand(
            by, past, user=request.user, credential=request.credential
        )

    def _holding_rare_turn(self) -> list[SessionInfo]:
        """Every session that may hold the history's past, if a turn narrows them to a few."""
        history = self._history
        for at in nlargest(_TURNS_LOOKED_UP, range(history.past), key=self._characters):
            holders = self._holding("digest", history.digests[at], firsthand=False)
            if 0 < len(holders) < HOLDERS:
                return holders
        return []

    def _choose(self, matches: list[_Match]) -> Recognised:
        request, history, likeliest = self._request, self._history, _likeliest(matches)
        first, length = likeliest[0], len(likeliest[0].nodes)
        if request.idempotency_key and length == len(history):
            for match in likeliest:
                if recognised := self._answered(match.replica.info):
                    return recognised
        # Other chats have said the same, and this may be an edit made in one of those.
        rivals = any(m.replica is not first.replica and len(m.nodes) == length for m in matches)
        goes_on = first.at_end or length == len(history)
        if len(likeliest) == 1 and (request.is_one_person or not rivals):
            if first.at_end and not first.replica.info.progress.named:
                sure = first.from_root and self._is_telling()
                return Recognised(first.replica, first.nodes, claim="end", guessed=not sure)
            is_example = not (goes_on or request.is_one_person) and first.forks >= _MOST_EDITS
            if self._may_join(first.replica.info) and not is_example:
                return Recognised(first.replica, first.nodes, guessed=True)
            return Recognised()
        # Sessions that hold the same turns and nothing else are as good as one another.
        joinable = [match for match in likeliest if self._may_join(match.replica.info)]
        distinct = len({match.replica for match in likeliest}) == len(likeliest)
        steered = any(map(_is_steered, joinable))
        if joinable and goes_on and distinct and not steered:
            return Recognised(joinable[0].replica, joinable[0].nodes, claim="end", guessed=True)
        return Recognised(passed_over=steered)

    def _holding(
        self, by: Hash, best: bytes, other: bytes | None = None, firsthand: bool = True
    ) -> list[SessionInfo]:
        request = self._request
        return self._catalog.holding(
            by, best, other, user=request.user, credential=request.credential, firsthand=firsthand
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
                    forks=len(graph.children(nodes[-1].id)),
                    firsthand=self._was_said(nodes),
                )
                for nodes in filter(None, find(graph, self._history))
            ]

    def _was_said(self, nodes: list[Node]) -> bool:
        replies = (node for node in reversed(nodes) if node.role == "assistant")
        return self._history.has_exchange(len(nodes)) and any(node.firsthand for node in replies)

    def _may_join(self, info: SessionInfo) -> bool:
        """A chat that names another project or other knowledge is another chat."""
        request = self._request
        suits = request.project in (None, info.project) and request.knowledge in (
            None,
            info.knowledge,
        )
        return suits and not info.progress.named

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
