"""Serves the layers from one budget."""

from moorline.assemble.draft import Draft
from moorline.assemble.inputs import Budget, Gathered
from moorline.assemble.linked import linked_nodes, put_linked, put_overview
from moorline.assemble.policy import Demand, Layer, allot
from moorline.assemble.recalled import STRONG, put_recalled, put_snippets, recall_size
from moorline.assemble.standing import (
    LAYER_OF,
    demand_of,
    put_memories,
    put_pins,
    standing_memories,
)
from moorline.graph.memories import Memory
from moorline.graph.node import Cut, Node
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.recall import FLOOR

_PRESSING_HITS = 5
_FACTS_CONSIDERED = 100


class Packer:
    """Works out what each layer asks for. `pack` may then be run again with less room."""

    def __init__(self, gathered: Gathered, budget: Budget) -> None:
        self.gathered, self.budget = gathered, budget
        self.notes: list[Phrase] = []
        frame, view, plan = gathered.frame, gathered.view, gathered.window
        self._floor = FLOOR if budget.policy.floor is None else budget.policy.floor
        surveyed = gathered.overview and gathered.overview[0].id
        self._linked = [node for node in linked_nodes(view) if node.id != surveyed]
        shown = set(frame.path.seqs[plan.depths].tolist())
        kept = shown.copy() if plan.uncut else set(frame.path.seqs[plan.kept].tolist())
        shown.update(node.seq for node in (frame.question, *frame.newest) if node)
        self._memories = standing_memories(view, shown)
        tasks = self._memories["task"] if plan.covers_path else view.around.standing["task"]
        recalled = recall_size(gathered.found, gathered.snippets, self._floor, kept)
        pressing = gathered.found[:_PRESSING_HITS] if plan.cached else gathered.found
        strong = recall_size(pressing, gathered.snippets, max(STRONG, self._floor), shown)
        self._demands: dict[Layer, Demand] = {
            "task": demand_of(memory.node for memory in tasks),
            "pins": demand_of(node for node, base in gathered.pins if base or node.seq not in kept),
            "facts": demand_of(memory.node for memory in self._memories["facts"]),
            "linked": demand_of(node for node in self._linked if node.seq not in kept),
            "summary": demand_of(memory.node for memory in self._memories["summary"]),
            # An uncut window is served first, and the other layers share what it leaves.
            "window": Demand(0, 0) if plan.uncut else plan.demand,
            "recall": Demand(recalled if plan.shifted else strong, recalled),
        }

    def fits_uncut(self) -> bool:
        """Whether an uncut window leaves room for what the other layers need."""
        beside = allot(self.budget.policy, self._demands, self.budget.room)
        beside["recall"] = min(beside["recall"], self._demands["recall"].need)
        wanted = self.gathered.window.demand.want + sum(beside.values())
        return not self.gathered.overview and wanted <= self.budget.room

    def links_to_shorten(self) -> list[Node]:
        """The long links, unless all links fit twice over whatever the other layers take."""
        room, share = self.budget.room, self.budget.policy.share("linked")
        if not share:
            return []
        twice = 2 * demand_of(self._linked).want
        rest = sum(self._demands[layer].want for layer in ("task", "pins", "facts", "summary"))
        rest += self.gathered.window.demand.want + self._demands["recall"].need
        tight = self.gathered.overview or twice > min(share.most(room), room - rest)
        return [node for node in self._linked if len(node.passages) > 1] if tight else []

    def sends_path_alone(self) -> bool:
        """Whether the prompt is every message of the path, and nothing else."""
        gathered, around = self.gathered, self.gathered.view.around
        corrections = (memory for found in around.corrections.values() for memory in found)
        return bool(
            gathered.window.covers_path
            and not any(demand.want for demand in self._demands.values())
            and not (gathered.found or gathered.frame.system or around.linked or around.loose)
            and all(memory.stated_in for memory in corrections)
            and gathered.frame.path.sizes().all()
        )

    def pack(self, draft: Draft, budget: int) -> Cut:
        """Add up to `budget` tokens to a draft that holds the Fixed layer."""
        gathered, policy, demands = self.gathered, self.budget.policy, self._demands
        plan, view = gathered.window, gathered.view
        end = draft.spent + budget
        self.notes = []
        if gathered.overview:
            self._put_overview(draft, *gathered.overview, budget)
        window = min(plan.demand.want, budget) if plan.uncut else 0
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
            put_pins(draft, gathered.pins, until_full("pins", allowed["linked"]))
        if policy.share("linked"):
            for_recall = min(allowed["recall"], demands["recall"].need)
            limit = until_full("linked", for_recall)
            put_linked(draft, view, self._linked, gathered.found_within, limit)
        if policy.share("facts") and not plan.uncut:
            facts = view.around.standing["fact"][:_FACTS_CONSIDERED]
            newer = [memory for memory in facts if memory.node.seq not in led]
            put_memories(draft, newer, "material", until_full("facts"))
        if policy.share("recall"):
            put_snippets(draft, gathered.snippets, until_full("recall"))
            put_recalled(draft, gathered.found, self._floor, policy.top_k, until_full("recall"))
        sent = [piece.node for piece in draft.pieces if piece.layer == "window"]
        return Cut(plan.cut_depth(gathered.frame, sent), led, self.budget.asked)

    def _put_overview(self, draft: Draft, document: Node, session: str, budget: int) -> None:
        beside = min(budget // 5, max(budget - document.tokens - 64, 0) or budget // 5)
        never_dropped = self._demands["task"].need + self._demands["pins"].need
        if (document, session) not in self.gathered.pins:
            beside = max(beside, min(never_dropped, budget // 2))
        percent = put_overview(draft, document, session, draft.spent + budget - beside)
        self.notes.append(Reason.DOCUMENT_COVERAGE(percent=percent))

    def _leading_memories(self) -> dict[Layer, list[Memory]]:
        """The same as last turn while its cut holds, so that the system message does not change."""
        holder, view = self.gathered.window.cut_holder, self.gathered.view
        if not holder or not holder.cut:
            return self._memories
        known, nodes = view.around.memories, view.path.graph.nodes
        frozen = [known.get(nodes[seq].id) for seq in holder.cut.memories]
        tasks = view.around.standing["task"]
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
