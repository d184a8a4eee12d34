"""Writes memories onto one branch, merging repeats and letting newer values supersede older."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from moorline.graph.graph import Graph
from moorline.graph.memories import MemoryType, memories_on
from moorline.graph.node import Node
from moorline.live.editor import Editor
from moorline.memory.claim import Claim, is_chinese, secrets_in
from moorline.memory.compare import RIVALS, Meanings, bearing, handles
from moorline.memory.dating import dated

_PER_HANDLE = 100
_TELLING = 8
_REPEATS_KEPT, _REPEATS_OF_ONE = 200, 5


@dataclass(frozen=True, slots=True, eq=False)
class Known:
    """A stored memory, and what it claims."""

    node: Node
    claim: Claim
    sources: tuple[Node, ...]

    @classmethod
    def of(cls, node: Node, graph: Graph) -> "Known":
        edges = graph.edges_from(node.id, "derived_from")
        return cls(node, Claim.of(node), tuple(graph[edge.target] for edge in edges))


def standing_at(graph: Graph, message: Node | None) -> list[Known]:
    """What nothing has superseded as of a message, oldest first. A muted memory is not among it."""
    memories = memories_on(graph.path(message.id if message else None))
    return [
        Known(memory.node, Claim.of(memory.node), memory.sources)
        for memory in memories.values()
        if not memory.superseded_by and memory.status != "rejected"
    ]


def fingerprint(editor: Editor, claim: Claim) -> str:
    """Recognises a rejected claim after its node is gone, without keeping its words."""
    words = " ".join([claim.type, claim.key, str(claim.negated), *sorted(claim.gist)])
    return editor.records.vault.digest(words.encode(errors="replace")).hex()[:16]


class Ledger:
    """The memories of one branch during an edit, from one of its messages onwards."""

    def __init__(
        self,
        editor: Editor,
        message: Node | None,
        meanings: Meanings,
        *,
        revisited: bool = False,
        standing: Sequence[Known] | None = None,
    ) -> None:
        """A `revisited` message may have memories after it, on any branch below.

        `standing` spares finding again what stands at the message, if nothing was written since.
        """
        self.editor, self._meanings = editor, meanings
        graph = editor.graph
        standing = standing_at(graph, message) if standing is None else standing
        self._standing = {known.node.id: known for known in standing}
        nodes = graph.select(graph.memories)
        self._rejected = [Claim.of(n) for n in nodes if n.metadata.get("status") == "rejected"]
        self._later = _drawn_below(graph, message) if revisited and message else []
        self._by_handle: defaultdict[str, dict[str, Known]] | None = None
        self._muted = _muted_above(graph, message)

    def standing(self, type: MemoryType, status: str = "active") -> list[Known]:
        return [
            known
            for known in self._standing.values()
            if (known.claim.type, known.claim.status) == (type, status)
        ]

    def newest_facts(self) -> list[Known]:
        """Newest first."""
        return list(islice(filter(_is_active_fact, reversed(self._standing.values())), RIVALS))

    def holds(self, known: Known) -> bool:
        return known.node.id in self._standing

    def later(self, type: MemoryType) -> list[Known]:
        return [known for known in self._later if known.claim.type == type]

    def bars(self, claim: Claim, sources: Sequence[Node]) -> bool:
        """Whether it was rejected, or would put a sealed value of its sources in the clear."""
        return self._is_rejected(claim) or _exposes(claim, sources)

    def _is_rejected(self, claim: Claim) -> bool:
        prints = self.editor.info.progress.get("rejected", ())
        if prints and fingerprint(self.editor, claim) in prints:
            return True
        return any(
            old.type == claim.type and bearing(claim, old, self._meanings) == "repeats"
            for old in self._rejected
        ) or any(old.quote and old.quote == claim.quote for old in self._rejected)

    def write(
        self, claim: Claim, sources: Sequence[Node], supersedes: Sequence[Known] = ()
    ) -> Known:
        text = claim.text
        if claim.type != "task":  # A task is dated before it is cut to size.
            text = dated(text, sources[-1].at.date())
        if claim.speaker:
            text = f"{claim.speaker}{'：' if is_chinese(text) else ': '}{text}"
        older = [known.node for known in supersedes]
        for outdated in supersedes:
            self._retire(outdated)
        node = self.editor.remember(
            text, claim.metadata, sources=sources, supersedes=[n.id for n in older]
        )
        read_repeats_again(self.editor, {outdated.seq for outdated in older})
        known = self._standing[node.id] = Known(node, claim, tuple(sources))
        self._index(known)
        return known

    def supersede(self, newer: Known, older: Known) -> None:
        self.editor.link(newer.node.id, older.node.id, "supersedes")
        self._retire(older)

    def admit(self, claim: Claim, sources: Sequence[Node]) -> None:
        """Store a fact drawn from messages, unless it is known, rejected or adds nothing."""
        message = sources[-1]
        claim = replace(claim, speaker=message.name or "")
        if self.bars(claim, sources) or self._is_drawn(claim, message):
            return
        if claim.status == "uncertain":
            if all(known.claim.text != claim.text for known in self.standing("fact", "uncertain")):
                self.write(claim, sources)
            return
        facts = self._facts_near(claim)
        if claim.sole and claim.category == "decision":  # A new budget is still a constraint.
            same = (known.claim.category for known in facts if known.claim.key == claim.key)
            claim = replace(claim, category=next(same, claim.category))
        twin, amends, outdated, newer = None, False, [], []
        later = dict.fromkeys(self.later("fact"))
        for known in (*facts, *self._muted, *later):
            below = known in later
            if known.node.at > message.at or (below and known.node.at == message.at):
                relation = bearing(known.claim, claim, self._meanings)
                if relation == "replaces" or (relation == "repeats" and below):
                    newer.append(known)
                    continue
                relation = "repeats" if relation == "repeats" else None
            elif known.node.id == claim.replaces:
                relation = "replaces"
            else:
                relation = bearing(claim, known.claim, self._meanings)
            if relation == "repeats" and known.node.id in self._standing:
                twin = known
            elif relation in ("replaces", "repeats"):
                outdated.append(known)
            amends |= relation == "amends"
        if twin and not (outdated or newer):
            self._note_repeat(message, twin.node)
        elif outdated or amends or not claim.dependent:
            written = self.write(claim, sources, [*outdated, *filter(None, [twin])])
            for known in newer:
                self.supersede(known, written)

    def _facts_near(self, claim: Claim) -> list[Known]:
        """The standing facts that `claim` could bear on, oldest first."""
        if self._by_handle is None:
            self._by_handle = defaultdict(dict)
            for known in self.standing("fact"):
                self._index(known)
        near = {known.node.id: known for known in self.newest_facts()}
        for handle in handles(claim):
            near.update(islice(reversed(self._by_handle[handle].items()), _PER_HANDLE))
        if replaced := self._standing.get(claim.replaces):
            near[claim.replaces] = replaced
        return sorted(near.values(), key=lambda known: known.node.seq)

    def _index(self, known: Known) -> None:
        if self._by_handle is not None and _is_active_fact(known):
            for handle in handles(known.claim):
                self._by_handle[handle][known.node.id] = known

    def _retire(self, known: Known) -> None:
        if self._standing.pop(known.node.id, None) and self._by_handle is not None:
            for handle in handles(known.claim):
                self._by_handle[handle].pop(known.node.id, None)

    def _is_drawn(self, claim: Claim, message: Node) -> bool:
        graph = self.editor.graph
        drawn = (graph[edge.source] for edge in graph.edges_to(message.id, "derived_from"))
        return any(
            (known := Claim.of(node)).type == "fact"
            and (known.quote, known.value) == (claim.quote, claim.value)
            for node in drawn
            if not node.deleted
        )

    def _note_repeat(self, message: Node, memory: Node) -> None:
        # A second source would hide the memory from forks between the two, and a second node
        # would pile up. So the repeat is only noted, to be read again if the memory falls.
        pairs = [*self.editor.info.progress.get("repeats", ()), [message.seq, memory.seq]]
        surplus = [pair for pair in pairs if pair[1] == memory.seq][:-_REPEATS_OF_ONE]
        self.editor.note_progress(repeats=[p for p in pairs if p not in surplus][-_REPEATS_KEPT:])


def read_repeats_again(editor: Editor, memories: set[int]) -> None:
    """Queue the messages that repeated these memories, which no longer speak for them."""
    progress = editor.info.progress
    pairs = progress.get("repeats", ())
    if messages := {message for message, memory in pairs if memory in memories}:
        editor.note_progress(
            repeats=[pair for pair in pairs if pair[1] not in memories],
            edited=sorted(messages.union(progress.get("edited", ()))),
        )


def _exposes(claim: Claim, sources: Sequence[Node]) -> bool:
    secrets = [secret for node in sources for secret in secrets_in(node.content)]
    for text in (claim.text, claim.quote) if secrets else ():
        for sealed in secrets_in(text):
            text = text.replace(sealed, "")
        # The start of one is enough, since a long text may have been cut in the middle of it.
        if any(secret[:_TELLING] in text for secret in secrets):
            return True
    return False


def _is_active_fact(known: Known) -> bool:
    return (known.claim.type, known.claim.status) == ("fact", "active")


def _drawn_below(graph: Graph, message: Node) -> list[Known]:
    found: dict[int, Node] = {}
    waiting = graph.children(message.id)
    while waiting:
        node = waiting.pop()
        waiting += graph.children(node.id)
        for edge in graph.edges_to(node.id, "derived_from"):
            memory = graph[edge.source]
            if not memory.deleted and memory.metadata.get("status") in ("active", "ended"):
                found[memory.seq] = memory
    return [Known.of(found[seq], graph) for seq in sorted(found)]


def _muted_above(graph: Graph, message: Node | None) -> list[Known]:
    """Facts that a mute hides for now. They must be outdated when it is lifted."""
    path = graph.path(message.id if message else None)
    return [
        known
        for node in path.among(graph.wired)
        if node.state == "muted"
        for edge in graph.edges_to(node.id, "derived_from")
        if not graph[edge.source].deleted
        and (known := Known.of(graph[edge.source], graph)).claim.type == "fact"
    ]
