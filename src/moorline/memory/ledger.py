"""Writes memories onto one branch, merging repeats and letting newer values supersede older."""

from collections.abc import Sequence
from dataclasses import replace

from moorline.graph.graph import Graph
from moorline.graph.memories import MemoryType, Status
from moorline.graph.node import Node
from moorline.memory.branch import branch_at
from moorline.memory.claim import Claim, is_chinese, secrets_in
from moorline.memory.compare import RIVALS, Meanings, bearing, handles
from moorline.memory.dating import dated
from moorline.memory.remembered import Remembered
from moorline.store.editor import Editor

_PER_HANDLE = 100
_TELLING = 8
_EDGE = 10_000
"""Claims come from well within this many characters of a long message's ends."""
_REPEATS_KEPT, _REPEATS_OF_ONE = 200, 5


def fingerprint(editor: Editor, claim: Claim) -> str:
    """Recognises a rejected claim after its node is gone, without keeping its words."""
    words = " ".join([claim.type, claim.key, str(claim.negated), *sorted(claim.gist)])
    return editor.records.vault.digest(words.encode(errors="replace")).hex()[:16]


class Ledger:
    """The memories of one branch during an edit, from one of its messages onwards.

    Only the newest ledger of a session may be used.
    """

    def __init__(
        self,
        editor: Editor,
        message: Node | None,
        meanings: Meanings,
        *,
        revisited: bool = False,
    ) -> None:
        """A `revisited` message may have memories after it, on any branch below."""
        self.editor, self._meanings = editor, meanings
        graph = editor.graph
        self.branch = branch_at(graph, message)
        self._later = _drawn_below(graph, message) if revisited and message else []
        self._muted = _muted_above(graph, message, self.branch.muted)

    def standing(self, type: MemoryType, status: Status = "active") -> list[Remembered]:
        return self.branch.standing(type, status)

    def newest_facts(self) -> list[Remembered]:
        """Newest first."""
        return self.branch.newest_facts(RIVALS, ["active"])[::-1]

    def holds(self, known: Remembered) -> bool:
        return self.branch.get(known.node) is not None

    def later(self, type: MemoryType) -> list[Remembered]:
        return [known for known in self._later if known.claim.type == type]

    def bars(self, claim: Claim, sources: Sequence[Node]) -> bool:
        """Whether it was rejected, or would put a sealed value of its sources in the clear."""
        return self._is_rejected(claim) or _exposes(claim, sources)

    def _is_rejected(self, claim: Claim) -> bool:
        prints = self.editor.info.progress.rejected
        if prints and fingerprint(self.editor, claim) in prints:
            return True
        rejected = self.branch.rejected.values()
        return any(
            old.type == claim.type and bearing(claim, old, self._meanings) == "repeats"
            for old in rejected
        ) or any(old.quote and old.quote == claim.quote for old in rejected)

    def write(
        self, claim: Claim, sources: Sequence[Node], supersedes: Sequence[Remembered] = ()
    ) -> Remembered:
        text = claim.text
        if claim.type != "task":  # A task is dated before it is cut to size.
            text = dated(text, sources[-1].at.date())
        if claim.speaker:
            text = f"{claim.speaker}{'：' if is_chinese(text) else ': '}{text}"
        older = [known.node for known in supersedes]
        for outdated in supersedes:
            self.branch.retire(outdated)
        node = self.editor.remember(
            text, claim.metadata, sources=sources, supersedes=[n.id for n in older]
        )
        read_repeats_again(self.editor, {outdated.seq for outdated in older})
        known = Remembered(node, claim, tuple(sources))
        self.branch.add(known)
        return known

    def supersede(self, newer: Remembered, older: Remembered) -> None:
        self.editor.link(newer.node.id, older.node.id, "supersedes")
        self.branch.retire(older)

    def admit(self, claim: Claim, sources: Sequence[Node]) -> None:
        """Store a fact drawn from messages, unless it is known, rejected or adds nothing."""
        message = sources[-1]
        claim = replace(claim, speaker=message.name or "")
        if self.bars(claim, sources) or self._is_drawn(claim, message):
            return
        if claim.status == "uncertain":
            if not self.branch.has_uncertain(claim.text):
                self.write(claim, sources)
            return
        facts = self._facts_near(claim)
        if claim.sole and claim.category == "decision":  # A new budget is still a constraint.
            same = (known.claim.category for known in facts if known.claim.key == claim.key)
            claim = replace(claim, category=next(same, claim.category))
        repeated, amends, outdated, newer = None, False, [], []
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
            if relation == "repeats" and self.holds(known):
                repeated = known
            elif relation in ("replaces", "repeats"):
                outdated.append(known)
            amends |= relation == "amends"
        if repeated and not (outdated or newer):
            self._note_repeat(message, repeated.node)
        elif outdated or amends or not claim.dependent:
            written = self.write(claim, sources, [*outdated, *filter(None, [repeated])])
            for known in newer:
                self.supersede(known, written)

    def _facts_near(self, claim: Claim) -> list[Remembered]:
        """The standing facts that `claim` could bear on, oldest first."""
        graph, near = self.editor.graph, set(self.newest_facts())
        for handle in handles(claim):
            near.update(self.branch.facts_with(handle, _PER_HANDLE))
        if claim.replaces in graph and (replaced := self.branch.get(graph[claim.replaces])):
            near.add(replaced)
        return sorted(near, key=lambda known: known.node.seq)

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
        pairs = [*self.editor.info.progress.repeats, (message.seq, memory.seq)]
        surplus = [pair for pair in pairs if pair[1] == memory.seq][:-_REPEATS_OF_ONE]
        self.editor.note_progress(repeats=[p for p in pairs if p not in surplus][-_REPEATS_KEPT:])


def read_repeats_again(editor: Editor, memories: set[int]) -> None:
    """Queue the messages that repeated these memories, which no longer speak for them."""
    progress = editor.info.progress
    pairs = progress.repeats
    if messages := {message for message, memory in pairs if memory in memories}:
        editor.note_progress(
            repeats=[pair for pair in pairs if pair[1] not in memories],
            edited=sorted(messages.union(progress.edited)),
        )


def _exposes(claim: Claim, sources: Sequence[Node]) -> bool:
    secrets = [secret for node in sources for secret in secrets_in(_edges(node.content))]
    for text in (claim.text, claim.quote) if secrets else ():
        for sealed in secrets_in(text):
            text = text.replace(sealed, "")
        # The start of one is enough, since a long text may have been cut in the middle of it.
        if any(secret[:_TELLING] in text for secret in secrets):
            return True
    return False


def _edges(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"


def _drawn_below(graph: Graph, message: Node) -> list[Remembered]:
    found: dict[int, Node] = {}
    waiting = graph.children(message.id)
    while waiting:
        node = waiting.pop()
        waiting += graph.children(node.id)
        for edge in graph.edges_to(node.id, "derived_from"):
            memory = graph[edge.source]
            if not memory.deleted and memory.metadata.get("status") in ("active", "ended"):
                found[memory.seq] = memory
    return [Remembered.of(found[seq], graph) for seq in sorted(found)]


def _muted_above(graph: Graph, message: Node | None, muted: set[int]) -> list[Remembered]:
    """Facts that a mute hides for now. They must be outdated when it is lifted."""
    path = graph.path(message.id if message else None)
    return [
        known
        for node in path.among(muted)
        for edge in graph.edges_to(node.id, "derived_from")
        if not graph[edge.source].deleted
        and (known := Remembered.of(graph[edge.source], graph)).claim.type == "fact"
    ]
