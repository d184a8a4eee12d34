"""Serves the layers from one budget."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from moorline.assemble import cuts
from moorline.assemble.draft import Draft
from moorline.assemble.frame import Frame
from moorline.assemble.linked import linked_nodes, put_linked, put_overview
from moorline.assemble.policy import Demand, Layer, allot
from moorline.assemble.recalled import STRONG, put_recalled, put_snippets, recall_size
from moorline.assemble.request import Found, Request, Sources
from moorline.assemble.standing import (
    LAYER_OF,
    demand_of,
    put_memories,
    put_pins,
    standing_memories,
    visible_pins,
)
from moorline.graph.memories import Memory
from moorline.graph.node import Cut, Node
from moorline.graph.visibility import View
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.recall import FLOOR

_PRESSING_HITS = 5


@dataclass(slots=True)
class Packer:
    """Plans the window and searches once; `pack` may then be run again with less room."""

    frame: Frame
    view: View
    sources: Sources
    request: Request
    budget: int
    nominal: int
    overview: tuple[Node, str] | None
    notes: list[Phrase] = field(init=False, default_factory=list)
    _plan: cuts.WindowPlan = field(init=False)
    _found: list[Found] = field(init=False)
    _pins: list[tuple[Node, str]] = field(init=False)
    _memories: dict[Layer, list[Memory]] = field(init=False)
    _demands: dict[Layer, Demand] = field(init=False)
    _whole: bool = field(init=False, default=False)

    def __post_init__(self) -> None:
        frame, policy = self.frame, self.request.policy
        self._pins = visible_pins(self.view, self.sources)
        plan = cuts.whole(frame, policy)
        if (
            policy.share("window")
            and policy.evict != "on_shift"
            and plan.demand.want <= self.budget
        ):
            self._search(history=not plan.covers_path)
            self._adopt(plan)
            beside = allot(policy, self._beside_window, self.budget)
            beside["recall"] = min(beside["recall"], self._demands["recall"].need)
            self._whole = (
                not self.overview and plan.demand.want + sum(beside.values()) <= self.budget
            )
        if not self._whole:
            by_topic = policy.evict != "never" and not frame.chosen_topic
            fits = plan.demand.want <= self.budget and policy.evict != "on_shift"
            # The search comes first, since it has work to do while the question is embedded.
            self._search(history=True)
            drift = self.sources.drift() if by_topic and not fits else None
            self._adopt(cuts.cut(frame, policy, plan.window, drift, self.budget, self.nominal))

    def _search(self, history: bool) -> None:
        recalls = self.request.policy.share("recall")
        self._found = self.sources.search(history=history) if recalls else []

    def _adopt(self, plan: cuts.WindowPlan) -> None:
        view = self.view
        shown = set(self.frame.path.seqs[plan.depths].tolist())
        shown.update(node.seq for node in (self.frame.question, *self.frame.newest) if node)
        kept = set(self.frame.path.seqs[plan.kept].tolist())
        self._plan = plan
        self._memories = standing_memories(view, shown)
        tasks = self._memories["task"] if plan.covers_path else view.around.standing["task"]
        recalled = recall_size(self._found, self.request.snippets, self._floor, kept)
        pressing = self._found[:_PRESSING_HITS] if plan.cached else self._found
        strong = recall_size(pressing, self.request.snippets, max(STRONG, self._floor), shown)
        self._demands = {
            "task": demand_of(memory.node for memory in tasks),
            "pins": demand_of(node for node, base in self._pins if base or node.seq not in kept),
            "facts": demand_of(memory.node for memory in self._memories["facts"]),
            "linked": demand_of(node for node in self._linked if node.seq not in kept),
            "summary": demand_of(memory.node for memory in self._memories["summary"]),
            "window": plan.demand,
            "recall": Demand(recalled if plan.shifted else strong, recalled),
        }

    @property
    def _beside_window(self) -> dict[Layer, Demand]:
        return {**self._demands, "window": Demand(0, 0)}

    @property
    def _linked(self) -> list[Node]:
        surveyed = self.overview and self.overview[0].id
        return [node for node in linked_nodes(self.view) if node.id != surveyed]

    @property
    def _floor(self) -> float:
        return FLOOR if self.request.policy.floor is None else self.request.policy.floor

    def cut_of_path_alone(self) -> Cut | None:
        """The cut, if the prompt is every message of the path and nothing else."""
        frame, around = self.frame, self.view.around
        beside = (demand.want for demand in self._beside_window.values())
        corrections = (memory for found in around.corrections.values() for memory in found)
        alone = (
            self._whole
            and self._plan.covers_path
            and not (any(beside) or self._found or frame.system or around.linked or around.loose)
            and all(memory.stated_in for memory in corrections)
            and frame.path.sizes().all()
        )
        return Cut(0, (), self.nominal) if alone else None

    def pack(self, draft: Draft, budget: int) -> Cut:
        """Add up to `budget` tokens to a draft that holds the Fixed layer."""
        policy, plan, view = self.request.policy, self._plan, self.view
        end = draft.spent + budget
        self.notes = []
        if self.overview:
            self._put_overview(draft, *self.overview, budget)
        demands = self._beside_window if self._whole else self._demands
        window = min(plan.demand.want, budget) if self._whole else 0
        allowed = allot(policy, demands, end - draft.spent, taken=window)
        allowed["window"] += window

        def until(layer: Layer) -> int:
            return min(end, draft.spent + allowed[layer])

        def until_full(layer: Layer, kept_back: int = 0) -> int:
            share = policy.share(layer)
            most = share.most(budget) if share else 0
            return min(end - kept_back, draft.spent + most - draft.spent_on[layer])

        leading = self._leading_memories()
        for layer, memories in leading.items():
            if allowed[layer]:
                put_memories(draft, memories, "system", until(layer))
        led = tuple(piece.node.seq for piece in draft.pieces if piece.place == "system")
        if allowed["window"]:
            plan.window.fill(draft, plan.start, allowed["window"], plan.why)
        # What the window was counted on to show, and did not, comes beside the question.
        if policy.share("task"):
            put_memories(draft, view.around.standing["task"], "material", until_full("task"))
        if policy.share("pins"):
            put_pins(draft, self._pins, until_full("pins", allowed["linked"]))
        if policy.share("linked"):
            for_recall = min(allowed["recall"], demands["recall"].need)
            put_linked(draft, view, self._linked, self.sources, until_full("linked", for_recall))
        if policy.share("facts") and not self._whole:
            put_memories(draft, self._newer_facts(led), "material", until_full("facts"))
        if policy.share("recall"):
            put_snippets(draft, self.request.snippets, until_full("recall"))
            put_recalled(draft, self._found, self._floor, policy.top_k, until_full("recall"))
        sent = [piece.node for piece in draft.pieces if piece.layer == "window"]
        return Cut(plan.cut_depth(self.frame, sent), led, self.nominal)

    def _put_overview(self, draft: Draft, document: Node, session: str, budget: int) -> None:
        beside = min(budget // 5, max(budget - document.tokens - 64, 0) or budget // 5)
        never_dropped = self._demands["task"].need + self._demands["pins"].need
        if (document, session) not in self._pins:
            beside = max(beside, min(never_dropped, budget // 2))
        percent = put_overview(draft, document, session, draft.spent + budget - beside)
        self.notes.append(Reason.DOCUMENT_COVERAGE(percent=percent))

    def _leading_memories(self) -> dict[Layer, list[Memory]]:
        """The same as last turn while its cut holds, so that the system message does not change."""
        holder = self._plan.cut_holder
        if not holder or not holder.cut:
            return self._memories
        known, nodes = self.view.around.memories, self.frame.path.graph.nodes
        frozen = [known.get(nodes[seq].id) for seq in holder.cut.memories]
        tasks = self.view.around.standing["task"]
        held = [m for m in frozen if m and m.standing and (m.type != "task" or m in tasks)]
        candidates = (memory for listed in self._memories.values() for memory in listed)
        by_hand = any(
            not memory.stated_in and memory.node.seq > holder.seq for memory in candidates
        )
        if by_hand or len(held) < len(frozen):
            return self._memories
        return {
            layer: [memory for memory in held if memory.type == kind]
            for kind, layer in LAYER_OF.items()
        }

    def _newer_facts(self, led: Sequence[int]) -> list[Memory]:
        return [m for m in self.view.around.standing["fact"][:100] if m.node.seq not in led]
