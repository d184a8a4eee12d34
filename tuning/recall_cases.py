"""The labelled questions that the recall ranker is fitted on, and variations derived from them.

The labelled sets are all long chats with a question that has an answer in them. The variations
add what users also bring: short chats, documents, questions about a reply or about a day, and
questions that need nothing at all.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from itertools import accumulate, cycle, pairwise
from pathlib import Path

import numpy as np

from moorline.drift import Turn, resolve
from moorline.embed.embedder import Embedder
from moorline.recall import Entry, Index, Scope, encode
from moorline.text.passages import split
from moorline.text.terms import terms, words
from moorline.text.tokens import o200k
from tuning import recall_documents
from tuning.recall_threads import Message, hide

FOLDS = 5
UNRELATED = Path(__file__).with_name("unrelated_questions.txt").read_text("utf-8").splitlines()


@dataclass(frozen=True)
class Probe:
    """`need` holds (slot, passage) pairs. `variation` is empty for a question as labelled."""

    source: str
    fold: int
    scope: Scope
    now: datetime | None
    question: str
    need: frozenset[tuple[int, int]]
    variation: str = ""
    kind: str = ""
    wordless: bool = False
    hint: str = ""
    before: Scope | None = None
    """The turns just before the question, where they are not the end of `scope`."""


def probes(sets: dict[str, list[dict]], embedder: Embedder) -> Iterator[Probe]:
    """What is fitted on. Variations mix the sets, so all of them must allow fitting."""
    long_chats: list[tuple[list[Message], list[Probe]]] = []
    for language in ("en", "zh"):
        yield from _manuals(language, embedder, random.Random(language))
    for source, cases in sets.items():
        hosts = {_language(case["history"]): case["history"] for case in cases}
        for language, history in hosts.items():
            yield from _threads(language, history, embedder, random.Random(source))
        for number, case in enumerate(cases):
            chance = random.Random(f"{source} {number}")
            entries = [_entry(message) for message in case["history"]]
            if not (labelled := as_labelled(source, number, case, embedder)):
                continue
            blank = replace(labelled[0], question="", need=frozenset(), kind="")
            yield from labelled
            some = chance.sample(labelled, min(len(labelled), 40))
            yield from (_short_chat(probe, chance) for probe in some)
            yield from (replace(p, variation="no shared words", wordless=True) for p in some[::4])
            language = _language(case["history"])
            yield from _unrelated(blank, language, min(len(labelled) + 1, 24), chance)
            yield from _dated(some[::2], entries, chance)
            yield from _days(blank, entries, chance)
            if len(labelled) > 1:
                yield from _replies(blank, entries, chance)
            if len(labelled) > 20:
                long_chats.append((case["history"], some[:12]))
            if len(labelled) > 20 and language == "en":
                yield from _articles(blank, entries, embedder, chance)
            if len(labelled) > 50:
                yield from _documents(some, entries, language, embedder, chance)
    for chats in filter(None, (long_chats, long_chats[::3], long_chats[2::4])):
        yield from _joined(chats, embedder, random.Random(len(chats)))


def as_labelled(source: str, number: int, case: dict, embedder: Embedder) -> list[Probe]:
    entries = [_entry(message) for message in case["history"]]
    blank = Probe(
        source, number % FOLDS, _scope(entries, embedder), entries[-1].at, "", frozenset()
    )
    return [
        replace(
            blank,
            question=probe["question"],
            need=_whole(entries, probe["need"]),
            kind=probe.get("kind", ""),
        )
        for probe in case["probes"]
    ]


_split = cache(split)


def _entry(message: Message) -> Entry:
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


def _joined(
    chats: list[tuple[list[Message], list[Probe]]], embedder: Embedder, chance: random.Random
) -> Iterator[Probe]:
    """Chats end to end. Among thousands of turns, something matches any question by chance."""
    entries = [_entry(message) for history, _ in chats for message in history]
    scope, first = _scope(entries, embedder), 0
    for history, labelled in chats:
        for probe in labelled:
            need = frozenset((first + slot, passage) for slot, passage in probe.need)
            yield replace(probe, scope=scope, need=need, variation="long chat")
        blank = replace(labelled[0], scope=scope, need=frozenset())
        for probe in _unrelated(blank, _language(history), 16, chance):
            yield replace(probe, variation="unrelated, long chat")
        first += len(history)


def _unrelated(blank: Probe, language: str, count: int, chance: random.Random) -> Iterator[Probe]:
    """Questions that need nothing, in the history's language. Each belongs to one fold."""
    english = language == "en"
    questions = [text for text in UNRELATED[blank.fold :: FOLDS] if text.isascii() == english]
    slots = blank.scope.slots
    for question in chance.sample(questions, min(count, len(questions))):
        probe = replace(blank, question=question, variation="unrelated")
        yield probe
        start = chance.randrange(len(slots))
        scope = Scope(blank.scope.index, slots[start : start + chance.choice([3, 8, 16, 30, 60])])
        now = scope.index.entries[scope.slots[-1]].at
        yield replace(probe, scope=scope, now=now, variation="unrelated, short chat")


def _days(blank: Probe, entries: list[Entry], chance: random.Random) -> Iterator[Probe]:
    """A question that names a day and no subject needs what the user said that day."""
    days = sorted({entry.at.date() for entry in entries if entry.at})
    for day in chance.sample(days, min(len(days), 4)):
        said = [
            n for n, e in enumerate(entries) if e.at and e.at.date() == day and e.role == "user"
        ]
        question = chance.choice(
            [
                f"What did we talk about on {day:%B} {day.day}, {day.year}?",
                f"Remind me what I asked on {day}",
                f"{day.year}年{day.month}月{day.day}日我们聊了什么？",
            ]
        )
        if 0 < len(said) <= 20:
            yield replace(blank, question=question, need=_whole(entries, said), variation="a day")


def _dated(labelled: list[Probe], entries: list[Entry], chance: random.Random) -> Iterator[Probe]:
    """A few words of what was said, and the day that it was said on."""
    for probe in labelled:
        slot = min(probe.need)[0]
        said = words(entries[slot].text)
        if (day := entries[slot].at) and said:
            subject = " ".join(chance.sample(said, min(len(said), 2)))
            question = f"What was said about {subject} on {day.day} {day:%B %Y}?"
            yield replace(probe, question=question, need=_whole(entries, [slot]), variation="dated")


def _replies(blank: Probe, entries: list[Entry], chance: random.Random) -> Iterator[Probe]:
    """An old request, hidden and asked again, needs the long reply that it got."""
    answered = _answered(entries)
    for slot in chance.sample(answered, min(len(answered), 6)):
        yield replace(
            blank,
            question=entries[slot].text,
            scope=Scope(blank.scope.index, np.delete(blank.scope.slots, slot)),
            need=_whole(entries, [slot + 1]),
            variation="a reply",
        )


def _documents(
    labelled: list[Probe],
    entries: list[Entry],
    language: str,
    embedder: Embedder,
    chance: random.Random,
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
    for probe in _unrelated(
        replace(labelled[0], scope=scope, need=frozenset()), language, 8, chance
    ):
        yield replace(probe, variation="unrelated, documents")


def _language(history: list[Message]) -> str:
    return "en" if sum(m["content"].isascii() for m in history) > len(history) / 2 else "zh"


def _threads(
    language: str, chat: list[Message], embedder: Embedder, chance: random.Random
) -> Iterator[Probe]:
    messages, questions = hide(language, chat, chance)
    entries = [_entry(message) for message in messages]
    scope = _scope(entries, embedder)
    notes = _scope([Entry(entry.text, entry.passages, "note") for entry in entries], embedder)
    for asked in questions:
        need, fold = _whole(entries, asked.need), asked.exchange % FOLDS
        probe = Probe("threads", fold, scope, entries[-1].at, asked.text, need)
        if asked.earlier:
            probe = _after(probe, [asked.earlier], embedder)
        yield probe
        if chance.random() < 0.3:
            yield _short_chat(probe, chance)
        if chance.random() < 0.3 and len(need) == 1:
            yield replace(probe, scope=notes, variation="notes")


def _after(probe: Probe, said: list[str], embedder: Embedder) -> Probe:
    """The question as it comes after these turns, with the hint that the engine would give."""
    if not said:
        return probe
    roles = cycle(("user", "assistant"))
    entries = [_entry({"role": next(roles), "content": text}) for text in said]
    *recent, asked = (
        Turn(role, text, terms(text), embedder.embed([text])[0])
        for role, text in [*((e.role, e.text) for e in entries), ("user", probe.question)]
    )
    return replace(probe, before=_scope(entries, embedder), hint=resolve(asked, recent))


def _manuals(language: str, embedder: Embedder, chance: random.Random) -> Iterator[Probe]:
    """Conversations about documents. Half of them come after one on another subject."""
    documents, conversations = recall_documents.read(language)
    for by_paragraph in (False, True, True):
        entries = [recall_documents.as_entry(text, by_paragraph) for text in documents]
        blank = Probe("manuals", 0, _scope(entries, embedder), None, "", frozenset())
        for conversation in conversations:
            earlier = chance.choice([[], chance.choice(conversations)])
            said = [text for turn in earlier if earlier != conversation for text in turn[1:]]
            for slot, question, answer in conversation:
                at = documents[slot].index(answer)
                need = frozenset({(slot, sum(p.start <= at for p in entries[slot].passages[1:]))})
                probe = replace(blank, fold=slot % FOLDS, question=question, need=need)
                yield _after(probe, said, embedder)
                said += [question, answer]
            for probe in _unrelated(replace(blank, fold=slot % FOLDS), language, 1, chance):
                yield _after(replace(probe, variation="unrelated, documents"), said, embedder)


def _articles(
    blank: Probe, entries: list[Entry], embedder: Embedder, chance: random.Random
) -> Iterator[Probe]:
    """The long replies as a knowledge base. The request that got one needs it."""
    answered = _answered(entries)
    texts = [entries[slot + 1].text for slot in answered]
    articles = [Entry(text, _split(text, "prose", o200k), "doc", document=True) for text in texts]
    whole = [n for n, article in enumerate(articles) if len(article.passages) == 1]
    if not whole:
        return
    blank = replace(blank, scope=_scope(articles, embedder))
    for n in chance.sample(whole, min(len(whole), 24)):
        question = entries[answered[n]].text
        yield replace(blank, question=question, need=frozenset({(n, 0)}), variation="articles")
    for probe in _unrelated(blank, "en", 8, chance):
        yield replace(probe, variation="unrelated, documents")


def _answered(entries: list[Entry]) -> list[int]:
    """The slots of requests that got a long reply."""
    return [
        slot
        for slot, (asked, reply) in enumerate(pairwise(entries))
        if asked.role == "user" and len(terms(asked.text)) > 4 and len(reply.text) > 600
    ]
