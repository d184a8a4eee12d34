"""The labelled questions that the recall ranker is fitted on, and variations derived from them.

The labelled sets are all long chats with a question that has an answer in them. The variations
add what users also bring: short chats, documents, questions about a reply or about a day, and
questions that need nothing at all.
"""

import gzip
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from moorline.recall import Entry, Index, Scope, encode
from moorline.text.embedding import Embedder
from moorline.text.passages import split
from moorline.text.terms import terms
from moorline.text.tokens import o200k

FOLDS = 5
UNRELATED = Path(__file__).with_name("unrelated_questions.txt").read_text("utf-8").splitlines()


@dataclass(frozen=True)
class Probe:
    """`need` holds (slot, passage) pairs. `variation` is empty for a question as it was labelled."""

    source: str
    fold: int
    kind: str
    scope: Scope
    now: datetime | None
    question: str
    need: frozenset[tuple[int, int]]
    variation: str = ""
    wordless: bool = False


def probes(folder: Path, embedder: Embedder) -> Iterator[Probe]:
    for path in sorted(folder.glob("*.jsonl.gz")):
        with gzip.open(path) as lines:
            cases = [json.loads(line) for line in lines]
        for number, case in enumerate(cases):
            chance = random.Random(f"{path.name} {number}")
            entries = [_entry(message) for message in case["history"]]
            scope = _scope(entries, embedder)
            source, now = path.name.partition(".")[0], entries[-1].at
            blank = Probe(source, number % FOLDS, "", scope, now, "", frozenset())
            labelled = [
                replace(
                    blank,
                    kind=probe["kind"],
                    question=probe["question"],
                    need=_whole(entries, probe["need"]),
                )
                for probe in case["probes"]
            ]
            yield from labelled
            some = chance.sample(labelled, min(len(labelled), 40))
            yield from (_short_chat(probe, chance) for probe in some)
            yield from (replace(p, variation="no shared words", wordless=True) for p in some[::4])
            yield from _unrelated(blank, entries, min(len(labelled) + 1, 24), chance)
            yield from _days(blank, entries, chance)
            if len(labelled) > 1:
                yield from _replies(blank, entries, chance)
            if len(labelled) > 50:
                yield from _documents(some, entries, embedder, chance)


_split = cache(split)


def _entry(message: dict[str, str]) -> Entry:
    at = datetime.fromisoformat(message["at"]).replace(tzinfo=UTC) if "at" in message else None
    passages = _split(message["content"], "message", o200k)
    return Entry(message["content"], passages, message["role"], message.get("name"), at)


def _scope(entries: list[Entry], embedder: Embedder) -> Scope:
    index = Index()
    index.put(enumerate(entries))
    for slot, blob in enumerate(encode(entries, embedder)):
        index.attach(slot, blob)
    return Scope(index, np.arange(len(entries)))


def _whole(entries: list[Entry], slots: list[int]) -> frozenset[tuple[int, int]]:
    return frozenset((slot, n) for slot in slots for n in range(len(entries[slot].passages)))


def _short_chat(probe: Probe, chance: random.Random) -> Probe:
    """The same question with 3 to 60 turns in sight, around the ones it needs."""
    slots, reach = probe.scope.slots, chance.choice([1, 2, 4, 8, 15])
    anchors = [slot for slot, _ in sorted(probe.need)] + [chance.randrange(len(slots))]
    near = np.abs(slots[:, None] - anchors[: len(anchors) - (reach == 1)]).min(axis=1) <= reach
    return replace(probe, variation="short chat", scope=Scope(probe.scope.index, slots[near]))


def _unrelated(
    blank: Probe, entries: list[Entry], count: int, chance: random.Random
) -> Iterator[Probe]:
    """Questions that need nothing, in the history's language. Each belongs to one fold."""
    english = sum(entry.text.isascii() for entry in entries) > len(entries) / 2
    questions = [text for text in UNRELATED[blank.fold :: FOLDS] if text.isascii() == english]
    slots = blank.scope.slots
    for question in chance.sample(questions, min(count, len(questions))):
        probe = replace(blank, question=question, variation="unrelated")
        yield probe
        start = chance.randrange(len(slots))
        scope = Scope(blank.scope.index, slots[start : start + chance.choice([3, 8, 16, 30, 60])])
        yield replace(probe, scope=scope, variation="unrelated, short chat")


def _days(blank: Probe, entries: list[Entry], chance: random.Random) -> Iterator[Probe]:
    """A question that names a day and no subject needs what the user said that day."""
    days = sorted({entry.at.date() for entry in entries if entry.at})
    for day in chance.sample(days, min(len(days), 4)):
        said = [n for n, e in enumerate(entries) if e.at and e.at.date() == day and e.role == "user"]
        question = chance.choice(
            [
                f"What did we talk about on {day:%B} {day.day}, {day.year}?",
                f"Remind me what I asked on {day}",
                f"{day.year}年{day.month}月{day.day}日我们聊了什么？",
            ]
        )
        if 0 < len(said) <= 20:
            yield replace(blank, question=question, need=_whole(entries, said), variation="a day")


def _replies(blank: Probe, entries: list[Entry], chance: random.Random) -> Iterator[Probe]:
    """An old request, hidden and asked again, needs the long reply that it got."""
    answered = [
        slot
        for slot, (asked, reply) in enumerate(zip(entries, entries[1:], strict=False))
        if asked.role == "user" and len(terms(asked.text)) > 4 and len(reply.text) > 600
    ]
    for slot in chance.sample(answered, min(len(answered), 6)):
        yield replace(
            blank,
            question=entries[slot].text,
            scope=Scope(blank.scope.index, np.delete(blank.scope.slots, slot)),
            need=_whole(entries, [slot + 1]),
            variation="a reply",
        )


def _documents(
    labelled: list[Probe], entries: list[Entry], embedder: Embedder, chance: random.Random
) -> Iterator[Probe]:
    """The chat as transcripts of 40 turns. A question needs the passages that hold its turns."""
    lines = [f"{e.speaker}: {e.text}\n\n" if e.speaker else f"{e.text}\n\n" for e in entries]
    documents, homes = [], []
    for first in range(0, len(lines), 40):
        text = "".join(lines[first : first + 40])
        passages = split(text, "prose", o200k)
        for start in accumulate(map(len, lines[first : first + 40][:-1]), initial=0):
            homes.append((len(documents), sum(p.start <= start for p in passages[1:])))
        documents.append(Entry(text, passages, "doc", document=True))
    scope = _scope(documents, embedder)
    for probe in labelled:
        need = frozenset(homes[slot] for slot, _ in probe.need)
        yield replace(probe, scope=scope, need=need, variation="documents")
    for probe in _unrelated(replace(labelled[0], scope=scope, need=frozenset()), entries, 8, chance):
        yield replace(probe, variation="unrelated, documents")
