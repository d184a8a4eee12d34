"""Model-written assistant chats, and conversations spliced from them."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass
class Thread:
    field: str
    turns: list[str] = field(default_factory=list)
    # Other things the user might have said, each with the number of turns before it.
    follow_ups: list[tuple[int, str]] = field(default_factory=list)
    returns: list[str] = field(default_factory=list)


@dataclass
class Chats:
    threads: list[Thread]
    follow_ups: list[str]
    questions: list[str]
    announcements: list[str]

    def part(self, index: int, parts: int) -> "Chats":
        """One of `parts` shares that have no text in common."""
        return Chats(*(items[index::parts] for items in vars(self).values()))


@dataclass
class Probe:
    history: list[str]
    text: str
    shift: bool
    kind: str


def load(name: str) -> Chats:
    threads: list[Thread] = []
    for mark, text in _lines(name):
        if mark == "#":
            threads.append(Thread(text))
        elif mark in ("<", ">"):
            threads[-1].turns.append(text)
        elif mark == "~":
            threads[-1].follow_ups.append((len(threads[-1].turns), text))
        elif mark == "^":
            threads[-1].returns.append(text)
    *threads, follow_ups, questions, announcements = threads
    return Chats(
        threads, [text for _, text in follow_ups.follow_ups], questions.turns, announcements.turns
    )


def unseen() -> Iterator[Probe]:
    """Each later user turn of the whole conversations that are kept out of the fit."""
    history: list[str] = []
    for mark, text in _lines("unseen"):
        if mark == "#":
            history = []
        elif mark in ("<", ">", "!"):
            if history and mark != "<":
                yield Probe(history, text, mark == "!", "unseen")
            history = [*history, text]


def _lines(name: str) -> Iterator[tuple[str, str]]:
    for line in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        mark, _, text = line.replace("\\n", "\n").replace("\\t", "\t").partition(" ")
        yield mark, text


def probes(chats: Chats, rng: random.Random, rounds: int) -> Iterator[Probe]:
    """Every follow-up and return, and a sample of the free-standing lines, `rounds` times over."""
    for thread in chats.threads * rounds:
        others = [other for other in chats.threads if other.field != thread.field]

        def history(length: int = 0, thread: Thread = thread, others: list[Thread] = others):
            before = rng.choice(others).turns if rng.random() < 0.5 else []
            return before + thread.turns[: length or rng.randrange(2, len(thread.turns) + 1, 2)]

        own = [(at, thread.turns[at]) for at in range(2, len(thread.turns), 2)]
        for at, text in own + thread.follow_ups:
            yield Probe(history(at), text, False, "follow-up")
        for text in rng.sample(chats.follow_ups, 3):
            yield Probe(history(), text, False, "generic follow-up")
        other = rng.choice(others)
        for text in [*rng.sample(chats.questions, 2), other.turns[0]]:
            yield Probe(history(), text, True, "abrupt question")
        yield Probe(history(), announce(chats, rng), True, "announced question")
        for text in other.returns:
            yield Probe(other.turns + thread.turns, text, True, "return")
        for text in thread.returns:
            yield Probe(history(len(thread.turns)), text, False, "return to the same topic")


def announce(chats: Chats, rng: random.Random) -> str:
    opening = rng.choice(chats.announcements)
    return opening + " " * opening.isascii() + rng.choice(chats.questions)
