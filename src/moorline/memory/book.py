"""A session's memories, for its user to read and put right."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from moorline.errors import ConflictError, InvalidInputError, LimitError, NotFoundError
from moorline.graph.graph import Graph
from moorline.graph.memories import Memory, memories_given
from moorline.graph.times import now
from moorline.graph.visibility import view_from
from moorline.memory.claim import FACT_CATEGORIES, SECTIONS, Claim, gist
from moorline.memory.clauses import clauses_of
from moorline.memory.compare import Meanings, bearing
from moorline.memory.ledger import fingerprint
from moorline.memory.remembered import Remembered
from moorline.memory.summary import SECTION_SIZES
from moorline.phrases.problems import Problem
from moorline.store.editor import Editor
from moorline.store.replica import Replica
from moorline.text.terms import fold

LONGEST_TEXT, LONGEST_KEY = 10_000, 256
_FACTS_PER_SECTION = 12
_SECTION_OF_FACT = {"identity": "profile", "preference": "profile"}


class MemoryBook:
    """The task, facts and summary, as seen from the newest message or from `focus`.

    Text that is blank or too long raises `InvalidInputError`, and an unknown id `NotFoundError`.
    """

    def __init__(self, replica: Replica) -> None:
        self._replica = replica

    @property
    def task(self) -> Memory | None:
        """What the conversation is working on now, or None."""
        return self.task_at(None)

    def task_at(self, focus: str | None) -> Memory | None:
        """Return the task that stands at the message `focus`, or None."""
        tasks = [memory for memory in self.all(focus) if memory.type == "task"]
        return next((task for task in reversed(tasks) if task.standing), None)

    def set_task(self, text: str | None) -> Memory | None:
        """Set a task that never lapses, on every branch, and return it. None clears the task."""
        claim = Claim(type="task", status="ended", key="cleared", text="The task was cleared.")
        if text is not None:
            claim = Claim(type="task", key="task", text=_checked(text, "task"))
        with self._replica.edit() as editor:
            graph = editor.graph
            tasks = [n for n in graph.select(graph.memories) if n.metadata["type"] == "task"]
            # Those before the last one that was set here are superseded by it already.
            set_here = (n.seq for n in tasks if not graph.edges_from(n.id, "derived_from"))
            since = max(set_here, default=0)
            older = [node.id for node in tasks if node.seq >= since]
            node = editor.remember(claim.text, claim.metadata, supersedes=older)
        return None if text is None else Memory(node, ())

    def facts(self, history: bool = False, *, focus: str | None = None) -> list[Memory]:
        """Return the facts, oldest first. `history` adds superseded, rejected, uncertain ones."""
        facts = [m for m in self.all(focus) if m.type == "fact" and (history or m.standing)]
        return sorted(facts, key=lambda fact: fact.node.at)

    def add(self, text: str, category: str | None = None, key: str | None = None) -> Memory:
        """Add a fact for the whole session, and return it. It supersedes those under its `key`.

        By default the text decides `category` and `key`. Raises `InvalidInputError`, which lists
        the categories, for an unknown one.
        """
        claim = _read(_checked(text, "fact"))
        if category is not None:
            if category not in FACT_CATEGORIES:
                raise InvalidInputError(
                    f"unknown category {str(category)[:40]!r}; "
                    f"use one of {', '.join(FACT_CATEGORIES)}"
                )
            claim = replace(claim, category=category)
        if key is not None:
            claim = replace(claim, key=fold(_checked(key, "key", LONGEST_KEY)), sole=True)
        with self._replica.edit() as editor:
            outdated = [
                fact.id
                for fact in memories_given(editor.graph, lambda _: True).values()
                if fact.type == "fact"
                and fact.status == "active"
                and not _is_settled_by_caller(fact, editor.graph)
                and _gives_way(Claim.of(fact.node), claim, keyed=key is not None)
            ]
            return Memory(editor.remember(claim.text, claim.metadata, supersedes=outdated), ())

    def correct(self, memory_id: str, text: str) -> Memory:
        """Put `text` in a memory's place, and return the new one. The old one stays as history."""
        text = _checked(text, "correction")
        with self._replica.edit() as editor:
            old = _known(editor.graph, memory_id)
            was = old.claim
            reading = _read(text)
            claim = replace(
                reading,
                type=was.type,
                category=was.category,
                key=was.key,
                speaker=was.speaker,
                sole=was.sole,
                extra=was.extra,
            )
            newer = [edge.source for edge in editor.graph.edges_to(old.node.id, "supersedes")]
            node = editor.remember(
                text,
                claim.metadata,
                sources=old.sources,
                supersedes=[old.node.id],
                at=old.node.at if newer else max(now(), old.node.at),
            )
            for successor in newer:
                editor.link(successor, node.id, "supersedes")
        return Memory(node, old.sources)

    def reject(self, memory_id: str) -> Memory:
        """Keep a memory out of prompts for good, even if it is said again, and return it."""
        with self._replica.edit() as editor:
            graph = editor.graph
            wrong = _known(graph, memory_id)
            for node in graph.select(graph.memories):
                if node.id == memory_id or _repeats(Remembered.of(node, graph), wrong):
                    editor.revise(node.id, metadata={**node.metadata, "status": "rejected"})
            _remember_rejection(editor, wrong.claim)
            return Memory(graph[memory_id], wrong.sources)

    def edit(
        self,
        memory_id: str,
        text: str | None = None,
        *,
        status: Literal["active", "rejected"] | None = None,
        version: int | None = None,
    ) -> Memory:
        """`correct` or `reject` a memory, or make it active again, and return the result.

        Raises `ConflictError` if `version` is given and it has changed or been superseded since.
        """
        with self._replica.lock:
            found = self.get(memory_id)
            if version is not None and (version != found.node.version or found.superseded_by):
                raise ConflictError(Problem.MEMORY_CHANGED())
            text = found.text if text is None else text
            if text != found.text or (status == "active" and found.status != "active"):
                found = self.correct(found.id, text)
            return self.reject(found.id) if status == "rejected" else found

    def get(self, memory_id: str) -> Memory:
        """Return a memory of any branch. Raises `NotFoundError` if it is unknown or muted."""
        with self._replica.read() as replica:
            if found := memories_given(replica.graph, lambda _: True).get(memory_id):
                return found
        raise NotFoundError(Problem.NO_SUCH_MEMORY(id=memory_id[:40]))

    def summary(self, *, focus: str | None = None) -> dict[str, list[dict[str, Any]]]:
        """Return the summary by section, as JSON data. It includes the newest facts."""
        standing = [memory for memory in self.all(focus) if memory.standing]
        sections = {}
        for category, name in SECTIONS.items():
            facts = [
                memory
                for memory in standing
                if memory.type == "fact"
                and _SECTION_OF_FACT.get(memory.category, "confirmed_fact") == category
            ]
            entries = [m for m in standing if m.type == "summary" and m.category == category]
            shown = facts[-_FACTS_PER_SECTION:] + entries[-SECTION_SIZES[category] :]
            sections[name] = [_as_data(memory) for memory in shown]
        return sections

    def find(self, key: str, *, focus: str | None = None) -> list[Memory]:
        """Return standing memories with this key or category, or else with all of its words."""
        key = fold(_checked(key, "key", LONGEST_KEY))
        standing = [memory for memory in self.all(focus) if memory.standing]
        named = [m for m in standing if key in (m.key, m.category, SECTIONS.get(m.category))]
        return named or [m for m in standing if gist(key) <= gist(m.key) | gist(m.text)]

    def all(self, focus: str | None = None) -> Sequence[Memory]:
        """Return the memories of every type and status, oldest first."""
        with self._replica.read() as replica:
            return list(view_from(replica.path(focus)).around.memories.values())


def _checked(text: object, what: str, longest: int = LONGEST_TEXT) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InvalidInputError(f"a {what} must be some text, not {repr(text)[:40]}")
    if len(text) > longest:
        raise LimitError(Problem.MEMORY_TOO_LONG(what=what, characters=len(text), limit=longest))
    return text.strip()


def _read(text: str) -> Claim:
    """What the rules make of a caller's fact, so that later messages can update it."""
    claims = [clause.claim for clause in clauses_of(text) if clause.claim]
    if len(claims) == 1 and claims[0].key:
        return replace(claims[0], text=text, quote="")
    return Claim(category="constraint", key="rule", text=text)


def _known(graph: Graph, memory_id: str) -> Remembered:
    node = graph[memory_id]
    if node.kind != "memory" or node.deleted:
        raise NotFoundError(Problem.NO_SUCH_MEMORY(id=memory_id))
    return Remembered.of(node, graph)


def _is_settled_by_caller(fact: Memory, graph: Graph) -> bool:
    """Whether it is outdated on every branch, and needs no further successor."""
    newer = fact.superseded_by
    return newer is not None and not graph.edges_from(newer.id, "derived_from")


def _gives_way(old: Claim, new: Claim, keyed: bool) -> bool:
    if keyed and old.key == new.key:
        return True
    return bearing(new, old, Meanings()) in ("repeats", "replaces")


def _repeats(other: Remembered, wrong: Remembered) -> bool:
    """The same claim on another fork, or a summary entry that carries it."""
    claim = other.claim
    if claim.status != "active":
        return False
    if claim.type == "summary" and wrong.claim.type == "fact":
        return any(s in wrong.sources for s in other.sources) and wrong.claim.gist <= claim.gist
    return claim.type == wrong.claim.type and (
        claim.key,
        claim.negated,
        claim.gist,
        claim.speaker,
    ) == (wrong.claim.key, wrong.claim.negated, wrong.claim.gist, wrong.claim.speaker)


def _remember_rejection(editor: Editor, claim: Claim) -> None:
    prints = {*editor.info.progress.rejected, fingerprint(editor, claim)}
    editor.note_progress(rejected=sorted(prints))


def _as_data(memory: Memory) -> dict[str, Any]:
    return {
        "id": memory.id,
        "key": memory.key,
        "text": memory.text,
        "quote": memory.quote,
        "sources": [source.id for source in memory.sources],
        "at": memory.node.at.isoformat(),
    }
