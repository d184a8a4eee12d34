"""What the newest message asks. Each part is worked out once, and only if a prompt needs it."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, TypeVar

from moorline.assemble.frame import Frame
from moorline.drift import Drift, Turn, resolve
from moorline.embed.embedder import Embedder, Vectors
from moorline.errors import ModelError
from moorline.graph.topics import topics_of
from moorline.graph.visibility import View
from moorline.llm import Model
from moorline.memory.verdicts import embed_now, recent_nodes, turn_of, verdict
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.recall import Query
from moorline.store.replica import Replica

_REWRITES_KEPT = 64
_Made = TypeVar("_Made")


class FollowUp(NamedTuple):
    """A question that does not stand alone, with what it may lean on."""

    text: str
    recent: tuple[str, ...]
    unanswered: tuple[str, ...]
    hint: str
    """The words that it most likely leaves unsaid."""


class _Rewrites(dict[FollowUp, str]):
    """What the memory model has made of follow-ups."""


class Question:
    """Use it under the session's lock. Once `follow_up` has been read, `query` needs none."""

    def __init__(self, replica: Replica, frame: Frame, view: View, threshold: float | None) -> None:
        self._replica, self._frame, self._view, self._threshold = replica, frame, view, threshold
        self.node = frame.question if frame.question and frame.question.passages else None
        """None if there is no text to search with."""
        self.notes: list[Phrase] = []
        self.lacked_embedder = False
        self.rewrite = ""
        """What a search took it to be about."""
        self._rewrites = replica.derived(_Rewrites)
        self._recent_embedded = False
        if frame.question:
            replica.expect(frame.question)
        replica.needed_vector = False

    @cached_property
    def follow_up(self) -> FollowUp | None:
        history = self._frame.history
        if chosen := self._frame.chosen_topic:  # Then it leans only on that topic's own turns.
            depths = topics_of(history).depths(chosen.topic)
            history = history.until(int(depths[-1]) + 1 if len(depths) else 0)
        recent, entries = recent_nodes(history), reversed(self._view.around.standing["summary"])
        unanswered = tuple(entry.text for entry in entries if entry.category == "open_question")
        if not (hint := resolve(self._turn, list(map(turn_of, recent)), unanswered)):
            return None
        return FollowUp(self._turn.text, tuple(node.content for node in recent), unanswered, hint)

    def rewrite_with(self, model: Model) -> None:
        """Have a follow-up spelled out. Read `follow_up` first, and call this with no lock held."""
        from moorline.memory.rewrite import rewrite

        if (asked := self.follow_up) and asked not in self._rewrites:
            if len(self._rewrites) > _REWRITES_KEPT:
                self._rewrites.clear()
            self._rewrites[asked] = rewrite(model, asked.text, asked.recent, asked.unanswered)
            with self._replica.read() as replica:
                if replica.derived(_Rewrites) is not self._rewrites:
                    self.follow_up = None  # What it leans on may have been deleted meanwhile.

    @property
    def rewritten(self) -> list[FollowUp]:
        """The follow-ups that have been spelled out in this session."""
        return list(self._rewrites)

    @cached_property
    def query(self) -> Query:
        assert self.node
        hint = self.follow_up.hint if self.follow_up else ""
        rewritten = self._rewrites.get(self.follow_up, "") if self.follow_up else ""
        self.rewrite = rewritten or hint
        # The user's own words still count, in case the model lost the point.
        hint = f"{rewritten} {hint}" if rewritten else hint
        return Query(self.node.content, lambda: self._vector, self.node.at, hint)

    @property
    def has_no_subject(self) -> bool:
        """Whether it says no more than "ok" or "继续"."""
        wording = self._turn.wording
        return not wording.substance and not wording.numbers and wording.length <= 1

    def drift(self) -> Drift:
        """This takes the session's lock itself."""
        asked, chosen = self._frame.question, self._frame.chosen_topic
        if asked and chosen:
            topic = None if chosen.topic == asked.id else chosen.topic
            return Drift("back" if topic else "new", 1, topic, reason="the user chose it")
        if not self.node:
            return Drift("stay", 0, reason="there is no text to judge")
        with self._replica.lock:
            self.embed_recent()
            self._turn.vector = self._vector
            return verdict(self._replica, self._frame.history, self._turn, self._threshold)

    def embed_recent(self) -> None:
        """Background work may not have come to the last turns yet."""
        if not self._recent_embedded:
            self._recent_embedded = True
            self._embedding(lambda _: embed_now(self._replica, recent_nodes(self._frame.history)))

    @cached_property
    def _turn(self) -> Turn:
        assert self.node
        return turn_of(self.node)

    @cached_property
    def _vector(self) -> Vectors | None:
        vector = self._embedding(lambda embedder: embedder.embed([self._turn.text])[0])
        self._replica.needed_vector = vector is not None
        return vector

    def _embedding(self, use: Callable[[Embedder], _Made]) -> _Made | None:
        embedder = self._replica.services.embedder
        if not embedder or self.lacked_embedder:
            return None
        try:
            if embedder.ready:
                return use(embedder)
            self.notes.append(embedder.status)
        except ModelError as error:
            self.notes.append(Reason.EMBEDDER_FAILED(cause=error.summary))
        self.lacked_embedder = True
        return None
