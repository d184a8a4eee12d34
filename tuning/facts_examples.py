"""The labelled sentences that the fact classifier learns from."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from moorline.graph.node import Node
from moorline.memory.claim import FACT_CATEGORIES, is_chinese
from moorline.memory.facts import Utterance
from moorline.memory.requests import asks_for_work
from moorline.memory.standing import open_spans
from tuning.sets import Data

FOLDER = Path(__file__).parent
DRAWS, REPLIES = 10, 1500
# How many sentences each set gives. Few of them are standing, so all are taken as passing.
CHATS = {
    "drift/assistant": 2500,
    "drift/crosswoz-zh": 2000,
    "drift/kdconv-zh": 1500,
    "agents/tau-bench": 400,
    "drift/tiage": 1500,
}
# TIAGE's speakers were given personas to talk about, and those sentences are often standing.
_PERSONA = re.compile(
    r"\bmy\b|\bi (?:\w+ )?(?:am|'m|have|work|live|like|love|hate|prefer|enjoy|can|do|only|eat)\b"
    r"|i'm"
)
_CHOICES = re.compile(r"\{(.*?)\}")


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    """A category of fact, `none`, or the name of the set that it was taken from."""
    origin: str
    """Examples of one origin stay in one fold."""
    importance: float = 1

    @property
    def standing(self) -> bool:
        return self.label in FACT_CATEGORIES


def labelled(name: str) -> Iterator[tuple[str, str]]:
    """Each line of a file, after the label of its section."""
    label = ""
    for line in (FOLDER / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            yield label, line


def gather(data: Data) -> list[Example]:
    rng = random.Random(0)
    data.note_own("tuning/facts_en.txt", "tuning/facts_zh.txt")
    written = [*_written("facts_en.txt", rng), *_written("facts_zh.txt", rng)]
    chats = [
        Example(text, name, text, 0.6)
        for name, count in CHATS.items()
        for text in _remarks(data, name, "user", rng)[:count]
    ]
    # What an assistant says about the world is full of "must" and "cannot", and binds no user.
    lore = [
        Example(text, "replies", text, 0.4)
        for name in ("drift/assistant", "drift/kdconv-zh")
        for text in _remarks(data, name, "assistant", rng)[:REPLIES]
    ]
    return [*written, *_padded(written, rng), *chats, *lore]


def _written(name: str, rng: random.Random) -> Iterator[Example]:
    for label, line in labelled(name):
        drawn = {_CHOICES.sub(lambda m: rng.choice(m[1].split("|")), line) for _ in range(DRAWS)}
        for text in sorted(drawn):
            yield Example(text.rstrip(" .。"), label, line, 3 / len(drawn) ** 0.6)


def _padded(written: list[Example], rng: random.Random) -> Iterator[Example]:
    """Examples with a passing remark beside them, so that length and commas prove nothing."""
    remarks = [example.text for example in written if not example.standing]
    by_language = {han: [t for t in remarks if is_chinese(t) == han] for han in (True, False)}
    for example in rng.sample(written, len(written) // 3):
        han = is_chinese(example.text)
        parts = rng.sample([example.text, rng.choice(by_language[han])], 2)
        text = ("，" if han else rng.choice((", ", ", and ", ", but ", ", so "))).join(parts)
        yield Example(text, example.label, example.origin, example.importance / 2)


def _remarks(data: Data, name: str, role: str, rng: random.Random) -> list[str]:
    """What one side says in a set that would be put to the classifier, shuffled."""
    chats = [case.get("turns") or case["messages"] for case in data.for_fitting(name)]
    said = (turn["content"] or "" for chat in chats for turn in chat if turn["role"] == role)
    now = datetime.now(UTC)
    turns = (
        Utterance(Node(message={"role": "user", "content": text}, at=now)) for text in set(said)
    )
    found = {
        span.text
        for turn in turns
        for span in open_spans(turn)
        if role == "user" or not asks_for_work(span.clauses[0])
    }
    kept = sorted(text for text in found if not (name == "drift/tiage" and _PERSONA.search(text)))
    return rng.sample(kept, len(kept))
