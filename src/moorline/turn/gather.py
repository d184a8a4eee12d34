"""Gather and rank: all that may go into the prompt, read under one set of locks."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property

import numpy as np

from moorline.assemble.assembly import fixed_part
from moorline.assemble.frame import Frame
from moorline.assemble.inputs import Budget, Fixed, Found, Gathered
from moorline.assemble.linked import linked_nodes
from moorline.assemble.overview import document_asked_about
from moorline.assemble.packing import Packer
from moorline.assemble.standing import demand_of, without_left_task
from moorline.assemble.window import cut_window, uncut_window
from moorline.graph.confines import confined
from moorline.graph.node import Node
from moorline.graph.visibility import View, view_from
from moorline.phrases.reasons import Reason
from moorline.sources.knowledge import KnowledgeSource, find_knowledge, require_knowledge
from moorline.sources.project import ProjectSource, locked_project
from moorline.sources.session import SessionSource
from moorline.sources.source import Source, search
from moorline.store import calibration
from moorline.turn.budget import Sizes, budget_for
from moorline.turn.locate import Location, path_and_question
from moorline.turn.question import Question
from moorline.turn.request import Request, snippet_nodes
from moorline.turn.runtime import Runtime
from moorline.wire import checked, plain

_HITS, _HITS_WITHIN = 300, 200
_FITS_PLAINLY = 0.1
_LINKS_SEARCHED = 64
"""Any further long link is shown by its opening and its end, if there is still room for it."""


def consult(runtime: Runtime, request: Request, location: Location) -> list[Node]:
    """Ask the memory model and the caller's retriever, and return all snippets.

    Both may be slow, so they are asked before the prompt's locks are taken.
    """
    snippets, model, retriever = list(request.snippets), runtime.memory_model, runtime.retriever
    if model or retriever:
        with gathering(runtime, request, location) as gatherer:
            question = gatherer.question
            follow_up = question.node and question.follow_up
            rewrite_wanted = follow_up and (retriever or gatherer.will_search())
        if model and rewrite_wanted:
            question.rewrite_with(model)
        if retriever and question.node:
            query = question.query
            snippets += snippet_nodes(retriever(f"{query.text} {query.hint}".strip()))
    return list(map(runtime.services.analyse, snippets))


@contextmanager
def gathering(
    runtime: Runtime, request: Request, location: Location, snippets: Sequence[Node] = ()
) -> Iterator["Gatherer"]:
    """Holds the project's lock and then the session's, so that neither changes meanwhile."""
    replica, project = location.replica, None
    with ExitStack() as locks:
        locks.enter_context(replica.read())
        if (info := replica.info).project and not location.confines.no_project:
            locks.close()
            project = locks.enter_context(locked_project(runtime.replicas, info))
            locks.enter_context(replica.read())
        yield Gatherer(runtime, request, location, snippets, project)


class Gatherer:
    """What one request can see. Get one from `gathering`, and use it only there."""

    def __init__(
        self,
        runtime: Runtime,
        request: Request,
        location: Location,
        snippets: Sequence[Node],
        project: ProjectSource | None,
    ) -> None:
        self._runtime, self._request, self._location = runtime, request, location
        self._replica, self._snippets, self._project = location.replica, snippets, project
        self._policy = policy = request.policy or runtime.policy
        path, unstored, linked = path_and_question(request, location)
        visible = view_from(path, linked, policy.link_depth)
        view = confined(visible, location.confines)
        self._frame = Frame.of(view.path, unstored)
        self._view = without_left_task(view, self._frame)
        self.question = Question(self._replica, self._frame, view, policy.drift_threshold)
        self.meter = runtime.mask(self._replica).meter(runtime.services.analyse.count)
        self._notes = self.question.notes
        if view is not visible and _lacks_material(view, visible):
            self._notes.append(Reason.KEPT_FROM_STRANGER())
        if self._replica.info.project and location.confines.no_project:
            self._notes.append(Reason.PROJECT_NOT_RECALLED())
        self._bases = self._knowledge_bases()

    def state(self) -> object:
        """Equal for as long as the same request would get the same prompt."""
        bases = [(base.id, base.replica.version()) for base in self._bases]
        project = self._project and self._project.project.state
        return self._replica.info.version, bases, project, self._scale, self.question.rewritten

    def gather(self) -> Gathered:
        gathered, budget, frame = self._unsearched, self.budget, self._frame
        uncut = gathered.window
        if self._may_stay_uncut:
            gathered = replace(gathered, found=self._search(history=not uncut.covers_path))
        if not (self._may_stay_uncut and Packer(gathered, budget).fits_uncut()):
            # The search comes first, since it has work to do while the question is embedded.
            found = self._search(history=True)
            by_topic = budget.policy.evict != "never" and not frame.chosen_topic
            drift = self.question.drift() if by_topic and not self._path_fits else None
            window = cut_window(
                frame, budget.policy, uncut.window, drift, budget.room, budget.asked
            )
            gathered = replace(
                gathered, found=found, window=window, verdict=drift or gathered.verdict
            )
        within, question = self._search_long_links(gathered), self.question
        return replace(gathered, found_within=within, rewrite=question.rewrite, notes=self._notes)

    def will_search(self) -> bool:
        """Whether `gather` would rank anything. This ranks and embeds nothing itself."""
        gathered = self._unsearched
        all_sent = gathered.window.covers_path and self._may_stay_uncut
        return bool(self._sources(not (all_sent and Packer(gathered, self.budget).fits_uncut())))

    @cached_property
    def budget(self) -> Budget:
        document = self._overview[0].tokens if self._overview else 0
        wanted = self._chosen_material() if self._request.tools else 0
        sizes = Sizes(self._fixed, self._frame.tokens, wanted, document, self._scale)
        return budget_for(self._runtime, self._request, self._location, sizes)

    @property
    def _path_fits(self) -> bool:
        fits = self._unsearched.window.demand.want <= self.budget.room
        return fits and self.budget.policy.evict != "on_shift"

    @property
    def _may_stay_uncut(self) -> bool:
        return self._path_fits and bool(self.budget.policy.share("window"))

    def _chosen_material(self) -> int:
        """The size of what was put beside the path on purpose."""
        standing, path = self._view.around.standing, self._frame.path
        by_hand = (m.node for m in (*standing["task"], *standing["fact"]) if not m.sources)
        own = (*(node for node, base in self._pins if not base), *linked_nodes(self._view))
        shared = (node for node, base in self._pins if base)
        groups = (n for n in own if n not in path), shared, by_hand, self._snippets
        return sum(demand_of(nodes).want for nodes in groups)

    @cached_property
    def _scale(self) -> float:
        if not self._request.model:
            return 1.0
        with self._runtime.store.reading("") as records:
            return calibration.scale(records, self._replica.info.owner, self._request.model)

    @cached_property
    def _fixed(self) -> Fixed:
        system = self._location.system and list(map(checked, self._location.system))
        return fixed_part(self._frame, system, plain(self._request.tools), self.meter)

    @cached_property
    def _overview(self) -> tuple[Node, str] | None:
        shared = (document for base in self._bases for document in base.documents())
        wanted = self._policy.share("linked")
        return document_asked_about(self._frame, self._view, shared) if wanted else None

    @cached_property
    def _pins(self) -> list[tuple[Node, str]]:
        graph = self._replica.graph
        own = [(node, "") for node in graph.select(graph.pinned) if self._view.sees(node)]
        return own + [pin for base in self._bases for pin in base.documents(pinned=True)]

    @cached_property
    def _unsearched(self) -> Gathered:
        return Gathered(
            frame=self._frame,
            view=self._view,
            fixed=self._fixed,
            window=uncut_window(self._frame, self.budget.policy),
            pins=self._pins,
            snippets=self._snippets,
            overview=self._overview,
            verbatim=not self._request.history_supplied,
            verdict=self.question.drift,
        )

    def _sources(self, history: bool) -> list[Source]:
        """Empty if there is nothing to search. Without `history`, the path is left out."""
        if not (self.question.node and self.budget.policy.share("recall")):
            return []
        own = SessionSource.visible(self._replica, self._frame, self._view, history=history)
        sources: list[Source] = [own, *self._bases, *([self._project] if self._project else [])]
        return sources if len(own.seqs) or len(sources) > 1 else []

    def _search(self, history: bool) -> list[Found]:
        if not (sources := self._sources(history)):
            return []
        query = self.question.query
        if history:
            self.question.embed_recent()
        found = search(query, sources, _HITS)
        if any(s.has_misfits for s in sources) and Reason.VECTORS_MISFIT() not in self._notes:
            self._notes.append(Reason.VECTORS_MISFIT())
        # "ok" needs at most what plainly fits the last turns.
        least = _FITS_PLAINLY if self.question.has_no_subject else 0
        return [each for each in found if each.hit.score >= least]

    def _search_long_links(self, gathered: Gathered) -> dict[str, list[Found]]:
        if not (self._view.around.linked and self.question.node):
            return {}
        found = {}
        for node in Packer(gathered, self.budget).links_to_shorten()[:_LINKS_SEARCHED]:
            alone = SessionSource(self._replica, np.array([node.seq]))
            found[node.id] = search(self.question.query, [alone], _HITS_WITHIN)
        return found

    def _knowledge_bases(self) -> list[KnowledgeSource]:
        store, info, bases = self._runtime.store, self._replica.info, []
        for name in info.knowledge:
            if base := find_knowledge(store, info, name):
                bases.append(KnowledgeSource(self._runtime.replicas.of(base)))
            elif info.progress.awaits_knowledge:
                require_knowledge(store, info, [name])
            else:
                self._notes.append(Reason.KNOWLEDGE_GONE())
        return sorted(bases, key=lambda base: base.id)  # Their locks are taken in this order.


def _lacks_material(view: View, visible: View) -> bool:
    graph = view.path.graph
    wanted = graph.select(graph.pinned | graph.materials)
    return any(visible.sees(node) and not view.sees(node) for node in wanted)
