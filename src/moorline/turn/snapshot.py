"""What one assembly may draw on: a session, its knowledge bases and its project."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from moorline.assemble.frame import Frame
from moorline.assemble.policy import Policy
from moorline.assemble.request import Found
from moorline.drift import Drift, Turn, resolve
from moorline.embed.embedder import Embedder, Vectors
from moorline.errors import ModelError
from moorline.graph.graph import Graph, Path, Seqs
from moorline.graph.node import Node
from moorline.graph.topics import topics_of
from moorline.graph.visibility import View
from moorline.memory.verdicts import embed_now, recent_nodes, turn_of, verdict
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.recall import Query, Scope, rank
from moorline.sources.project import Project
from moorline.store.replica import Replica

_HITS = 300
_FITS_PLAINLY = 0.1
_Made = TypeVar("_Made")


class FollowUp(NamedTuple):
    """A question that does not stand alone, with what it may lean on."""

    text: str
    recent: tuple[str, ...]
    unanswered: tuple[str, ...]


@dataclass
class Snapshot:
    """Its methods need the project's and the session's locks, except for `drift`."""

    replica: Replica
    frame: Frame
    view: View
    policy: Policy
    knowledge: list[Replica] = field(default_factory=list)
    project: Project | None = None
    rewrites: dict[FollowUp, str] | None = None
    """What the memory model has made of follow-ups, if there is such a model."""
    unrewritten: FollowUp | None = None
    """Set when the question was needed, and is not among the `rewrites` yet."""
    notes: list[Phrase] = field(default_factory=list)
    rewrite: str = ""
    judged: Drift | None = None
    lacked_embedder: bool = False
    _recent_embedded: bool = field(default=False, init=False)
    _misfits_noted: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        if self.frame.question:
            self.replica.expect(self.frame.question)
        self.replica.needed_vector = False

    def drift(self) -> Drift:
        if not self.judged:
            with self.replica.lock:
                self.judged = self._judge()
        return self.judged

    def search(self, *, history: bool) -> list[Found]:
        frame, around = self.frame, self.view.around
        others = [reach.node for reach in around.linked.values() if reach.node not in frame.path]
        others += around.loose.values()
        others += [memory.node for memory in around.standing["fact"] if not memory.sources]
        slots = np.array(sorted({node.seq for node in others}), np.int64)
        threads = 1 + np.arange(len(slots))
        if history:
            path = frame.history if frame.question else frame.path
            said = path.seqs[path.sizes() > 0]
            slots, threads = np.append(said, slots), np.append(np.zeros_like(said), threads)
        if not (len(slots) or self.knowledge or self.project) or not (query := self._query):
            return []

        if history:
            self._embed_recent()
        with ExitStack() as locks:
            bases = [locks.enter_context(base.read()) for base in self.knowledge]
            scopes = [Scope(self.replica.index(), slots, threads)]
            scopes += [Scope(base.index(), _unmuted_material(base.graph)) for base in bases]
            if self.project:
                scopes.append(self.project.scope(self.replica.info.id))
            if not self._misfits_noted and any(scope.index.misfits for scope in scopes):
                self._misfits_noted = True
                self.notes.append(Reason.VECTORS_MISFIT())
            found = []
            least = _FITS_PLAINLY if _only_prompts(self._turn) else 0
            for hit in (hit for hit in rank(query, scopes, _HITS) if hit.score >= least):
                if hit.source <= len(bases):
                    holder = (self.replica, *bases)[hit.source]
                    session = holder.info.id if hit.source else ""
                    found.append(Found(holder.graph.nodes[hit.slot], hit, session))
                elif self.project:
                    member, node = self.project.nodes[hit.slot]
                    corrections = member.corrections.get(node.id, ())
                    found.append(Found(node, hit, member.info.id, corrections))
            return found

    def search_within(self, node: Node) -> list[Found]:
        scope = Scope(self.replica.index(), np.array([node.seq]))
        hits = rank(self._query, [scope]) if self._query else []
        return [Found(node, hit) for hit in hits]

    def shared_documents(self, *, pinned: bool = False) -> list[tuple[Node, str]]:
        found = []
        for base in self.knowledge:
            with base.read():
                seqs = base.graph.pinned if pinned else _unmuted_material(base.graph).tolist()
                found += [(node, base.info.id) for node in base.graph.select(seqs)]
        return found

    @property
    def query_text(self) -> str:
        """The question with what it refers to, for the caller's own retriever."""
        question = self.frame.question
        return f"{question.content} {self._hint}".strip() if question and question.passages else ""

    def _judge(self) -> Drift:
        question, history = self.frame.question, self.frame.history
        if chosen := self.frame.chosen_topic:
            returns = question is not None and chosen.topic != question.id
            topic = chosen.topic if returns else None
            return Drift("back" if returns else "new", 1, topic, reason="the user chose it")
        if not question or not question.passages:
            return Drift("stay", 0, reason="there is no text to judge")
        self._embed_recent()
        self._turn.vector = self._vector
        return verdict(self.replica, history, self._turn, self.policy.drift_threshold)

    @cached_property
    def _turn(self) -> Turn:
        assert self.frame.question
        return turn_of(self.frame.question)

    @property
    def _leading_up(self) -> Path:
        """What a follow-up may lean on: of a topic that the user chose, only its own turns."""
        history, chosen = self.frame.history, self.frame.chosen_topic
        if not chosen:
            return history
        depths = topics_of(history).depths(chosen.topic)
        return history.until(int(depths[-1]) + 1 if len(depths) else 0)

    @cached_property
    def _query(self) -> Query | None:
        question = self.frame.question
        if not question or not question.passages:
            return None
        return Query(question.content, lambda: self._vector, question.at, self._hint)

    @cached_property
    def _hint(self) -> str:
        recent = recent_nodes(self._leading_up)
        entries = self.view.around.standing["summary"]
        unanswered = [
            entry.text for entry in reversed(entries) if entry.category == "open_question"
        ]
        hint = self.rewrite = resolve(self._turn, list(map(turn_of, recent)), unanswered)
        if hint and self.rewrites is not None:
            asked = FollowUp(self._turn.text, tuple(n.content for n in recent), tuple(unanswered))
            if asked not in self.rewrites:
                self.unrewritten = asked
            elif rewritten := self.rewrites[asked]:
                # The user's own words still count, in case the model lost the point.
                hint, self.rewrite = f"{rewritten} {hint}", rewritten
        return hint

    @cached_property
    def _vector(self) -> Vectors | None:
        vector = self._with_embedder(lambda embedder: embedder.embed([self._turn.text])[0])
        self.replica.needed_vector = vector is not None
        return vector

    def _embed_recent(self) -> None:
        """The background work may not have come to the last turns yet."""
        if not self._recent_embedded:
            self._recent_embedded = True
            self._with_embedder(lambda _: embed_now(self.replica, recent_nodes(self.frame.history)))

    def _with_embedder(self, use: Callable[[Embedder], _Made]) -> _Made | None:
        embedder = self.replica.services.embedder
        if not embedder or self.lacked_embedder:
            return None
        try:
            if embedder.ready:
                return use(embedder)
            self.notes.append(
                embedder.status if isinstance(embedder.status, Phrase) else Phrase(embedder.status)
            )
        except ModelError as error:
            self.notes.append(Reason.EMBEDDER_FAILED(cause=error.summary))
        self.lacked_embedder = True
        return None


def _unmuted_material(graph: Graph) -> Seqs:
    """A knowledge base holds nothing else, and what is muted or deleted has no size."""
    return np.flatnonzero(np.frombuffer(graph.sizes, np.int64))


def _only_prompts(question: Turn) -> bool:
    """As "ok" and "继续" do. They need at most what plainly fits the last turns."""
    wording = question.wording
    return not wording.substance and not wording.numbers and wording.length <= 1
