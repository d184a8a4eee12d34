"""One batch of a session's background reading.

Each batch copies out what it needs, thinks with no lock held, and writes in one edit. The session's
`progress` says how far reading has come: `read` and `summarised` are the next `seq` for each.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from moorline.embed.embedder import Embedder
from moorline.graph.graph import Graph
from moorline.graph.node import Node
from moorline.llm import Model
from moorline.memory import assisted
from moorline.memory.asking import is_available
from moorline.memory.branch import Branch, branch_at
from moorline.memory.changes_of_mind import with_amendment
from moorline.memory.claim import UNKEYED, Claim, Finding
from moorline.memory.compare import RIVALS, Meanings, comparable
from moorline.memory.facts import Utterance, facts_in, turns_of
from moorline.memory.ledger import Ledger, read_repeats_again
from moorline.memory.remembered import Lookup, Remembered
from moorline.memory.standing import claims_in
from moorline.memory.summary import Round, merge, summarise
from moorline.memory.task import LAPSE, Intent, TaskKeeper, intent_of
from moorline.store.replica import Replica

_BATCH, _EDITS = 400, 10


@dataclass(frozen=True, slots=True)
class _Stretch:
    """Consecutive messages of one branch, and some of the memories that stood before them."""

    turns: list[Utterance]
    newest_facts: list[Remembered]
    summary: list[Remembered]
    revisited: bool

    def is_current(self, graph: Graph) -> bool:
        """Whether its messages, and those that they may lean on, still say the same."""
        turns = (*self.turns, *self.turns[0].earlier(LAPSE))
        return all(graph.nodes[turn.node.seq].version == turn.node.version for turn in turns)


def update_memories(
    replica: Replica,
    *,
    model: Model | None,
    embedder: Embedder | None,
    summary_every: int,
    idle: bool,
    batch: int = _BATCH,
    pause: Callable[[], None] = lambda: None,
) -> bool:
    """Do one bounded batch of work, and say whether more remains.

    `pause` is called often, with no lock held, so that the work can wait for a caller's request.
    """
    model = model if model and is_available(model) else None
    size = assisted.BATCH if model else batch
    _recover_repeats(replica)
    with replica.read():
        graph, progress = replica.graph, replica.info.progress
        read, summarised = progress.read, progress.summarised
        edited = progress.edited[: 1 if model else _EDITS]
        if edited:
            nodes = graph.select(seq for seq in edited if seq < read)
            stretches = [_stretch(replica, [node], revisited=True) for node in nodes]
        else:
            nodes = list(islice(_messages_from(graph, read), size))
            if summing := not nodes and _summary_is_due(graph, summarised, summary_every, idle):
                nodes = list(islice(_messages_from(graph, summarised), size))
            stretches = [_stretch(replica, run) for run in _runs(nodes)]
        head = replica.info.head
    process = partial(_process, replica, model, embedder, pause)
    if edited:
        again = [stretch for stretch in stretches if stretch.turns[0].node.seq < summarised]
        process(stretches, again, edited=edited)
    elif nodes and summing:
        left_open = head if idle else None
        process([], stretches, left_open, reached=nodes[-1].seq + 1)
    elif nodes:
        process(stretches, [], reached=nodes[-1].seq + 1)
    with replica.read():
        graph, progress = replica.graph, replica.info.progress
        return bool(
            progress.edited
            or any(_messages_from(graph, progress.read))
            or _summary_is_due(graph, progress.summarised, summary_every, idle)
        )


def summary_pending(replica: Replica) -> bool:
    """Whether some messages have not been summarised yet."""
    with replica.read():
        return any(_messages_from(replica.graph, replica.info.progress.summarised))


def _process(
    replica: Replica,
    model: Model | None,
    embedder: Embedder | None,
    pause: Callable[[], None],
    to_read: Sequence[_Stretch],
    to_summarise: Sequence[_Stretch],
    left_open: str | None = None,
    edited: Sequence[int] = (),
    reached: int | None = None,
) -> None:
    """`reached` is the `seq` up to which this takes the reading, or else the summary."""
    for stretch in (*to_read, *to_summarise):
        for turn in stretch.turns:
            pause()
            turn.parse()
    readings = [_reading(replica, stretch, model, embedder, pause) for stretch in to_read]
    rounds = [_round(stretch, model, left_open) for stretch in to_summarise]
    meanings = Meanings(embedder, _to_compare(to_read, readings) if embedder else ())
    for stretch, reading in zip(to_read, readings, strict=True):
        if any(findings for findings, _ in reading):
            # The edit cannot pause, so what it will compare is read beforehand.
            _read_ahead(replica, stretch, lambda branch: branch.by_handle, pause)
    pause()
    with replica.edit() as editor:
        if not all(stretch.is_current(editor.graph) for stretch in (*to_read, *to_summarise)):
            return  # The next batch reads them afresh.
        progress = editor.info.progress
        done = progress.read if to_read else progress.summarised
        if not reached:
            editor.note_progress(edited=[seq for seq in progress.edited if seq not in edited])
        elif done > (to_read or to_summarise)[0].turns[0].node.seq:
            return  # This process stalled past its lease, and another has done the work.
        elif to_read:
            editor.note_progress(read=reached)
        else:
            editor.note_progress(summarised=reached)
        for stretch, reading in zip(to_read, readings, strict=True):
            ledger = Ledger(editor, stretch.turns[0].node, meanings, revisited=stretch.revisited)
            keeper = TaskKeeper(ledger, replica.services.analyse.count)
            for turn, (findings, intent) in zip(stretch.turns, reading, strict=True):
                facts = ledger.newest_facts()
                for finding in with_amendment(turn, findings, facts, meanings):
                    ledger.admit(finding.claim, finding.sources)
                keeper.read(turn, intent, [fact for fact in facts if not ledger.holds(fact)])
        for new in rounds:
            merge(Ledger(editor, new.turns[-1].node, meanings), new)


def _read_ahead(
    replica: Replica,
    stretch: _Stretch,
    lookup_of: Callable[[Branch], Lookup],
    pause: Callable[[], None],
) -> None:
    """Work out with no lock held what a lookup would otherwise work out under it."""
    with _branch_before(replica, stretch) as branch:
        lookup = lookup_of(branch)
        waiting = list(lookup.waiting.values())
    for known in waiting:
        pause()
        lookup.keys(known)


@contextmanager
def _branch_before(replica: Replica, stretch: _Stretch) -> Iterator[Branch]:
    with replica.read():
        yield branch_at(replica.graph, stretch.turns[0].node)


_Reading = list[tuple[list[Finding], Intent]]


def _reading(
    replica: Replica,
    stretch: _Stretch,
    model: Model | None,
    embedder: Embedder | None,
    pause: Callable[[], None],
) -> _Reading:
    def facts_sharing(words: frozenset[str], count: int) -> list[Remembered]:
        _read_ahead(replica, stretch, lambda branch: branch.by_word, pause)
        with _branch_before(replica, stretch) as branch:
            return branch.facts_sharing(words, count)

    proposed = assisted.Proposals()
    if model:
        proposed = assisted.propose_facts(model, stretch.turns, facts_sharing)
    reading = []
    for turn, claims in zip(stretch.turns, claims_in(stretch.turns, embedder), strict=True):
        pause()
        facts = [clause for clause, claim in claims.items() if clause.claim or not claim.dependent]
        intent, seq = intent_of(turn, facts), turn.node.seq
        if not (intent.request or intent.closing) and seq in proposed.intents:
            intent = replace(proposed.intents[seq], changes=intent.changes)
        offered = proposed.facts.get(seq, [])
        own = (claim for claim in claims.values() if not _is_bettered(claim, offered))
        reading.append((facts_in(turn, own) + offered, intent))
    return reading


def _is_bettered(claim: Claim, offered: Sequence[Finding]) -> bool:
    """The model gives a key to a fact that the classifier only finds."""
    quotes = (found.claim.quote for found in offered if found.claim.status == "active")
    return claim.key == UNKEYED and any(q in claim.text or claim.quote in q for q in quotes)


def _round(stretch: _Stretch, model: Model | None, left_open: str | None) -> Round:
    new = summarise(stretch.turns, unanswered_last=stretch.turns[-1].node.id == left_open)
    if model:
        assisted.improve_summary(model, new, stretch.summary)
    return new


def _to_compare(stretches: Sequence[_Stretch], readings: Sequence[_Reading]) -> Iterator[Claim]:
    for stretch, reading in zip(stretches, readings, strict=True):
        earlier = [known.claim for known in stretch.newest_facts]
        for claim in (finding.claim for findings, _ in reading for finding in findings):
            if rivals := [old for old in earlier[-RIVALS:] if comparable(claim, old)]:
                yield from (claim, *rivals)
            earlier.append(claim)


def _recover_repeats(replica: Replica) -> None:
    """A fact that fell with its source may have been said in another message too."""
    with replica.read():
        graph, progress = replica.graph, replica.info.progress
        fallen = {
            seq
            for _, seq in progress.repeats
            if graph.nodes[seq].deleted
            and any(
                graph[edge.target].version > 1
                for edge in graph.edges_from(graph.nodes[seq].id, "derived_from")
            )
        }
    if fallen:
        with replica.edit() as editor:
            read_repeats_again(editor, fallen)


def _messages_from(graph: Graph, seq: int) -> Iterator[Node]:
    nodes = map(graph.nodes.__getitem__, range(seq, len(graph.nodes)))
    return (node for node in nodes if node.kind == "message")


def _summary_is_due(graph: Graph, summarised: int, every: int, idle: bool) -> bool:
    return any(islice(_messages_from(graph, summarised), 0 if idle else max(every - 1, 0), None))


def _runs(messages: Sequence[Node]) -> list[list[Node]]:
    """Split messages where one is not the reply to the one before."""
    runs: list[list[Node]] = []
    for node in messages:
        if runs and node.parent == runs[-1][-1].id:
            runs[-1].append(node)
        else:
            runs.append([node])
    return runs


def _stretch(replica: Replica, run: list[Node], revisited: bool = False) -> _Stretch:
    graph = replica.graph
    before = list(islice(graph.path(run[0].parent).backwards(), LAPSE))[::-1]
    turns = turns_of(before + run)[len(before) :]
    branch = branch_at(graph, run[0])
    return _Stretch(turns, branch.newest_facts(RIVALS), branch.standing("summary"), revisited)
