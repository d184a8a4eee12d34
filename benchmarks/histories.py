"""Long conversations for timing, from text that nothing was tuned to."""

import random
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics

from moorline.embed.embedder import Vectors
from moorline.embed.minilm import LocalEmbedder
from moorline.text.terms import sentences
from moorline.wire import Message
from tuning.vector_cache import cached

DISTINCT_TURNS = 4000
"""Past this the turns recur in another order, so that their vectors need not be made again."""
_TURNS_ON_A_SUBJECT = 16


@cache
def _subjects() -> list[list[str]]:
    """Sentences from Python's reference manual, and from the Chinese test documents."""
    chinese = sorted((Path(__file__).parent / "documents" / "zh").iterdir())
    texts = [" ".join(text.split()) for text in topics.values()]
    texts += [file.read_text() for file in chinese] * (len(texts) // len(chinese) // 2)
    found = ([text[a:b] for a, b in sentences(text) if 15 < b - a < 240] for text in texts)
    return [subject for subject in found if len(subject) > 8]


def history(turns: int) -> list[Message]:
    chance, sittings = random.Random(0), []
    for _ in range(DISTINCT_TURNS // _TURNS_ON_A_SUBJECT):
        subject = chance.choice(_subjects())
        sizes = [1, 3] * (_TURNS_ON_A_SUBJECT // 2)
        sittings.append([" ".join(chance.sample(subject, size)) for size in sizes])
    texts: list[str] = []
    while len(texts) < turns:
        texts += [text for sitting in sittings for text in sitting]
        chance.shuffle(sittings)
    start = datetime(2024, 1, 1, tzinfo=UTC)
    return [
        {
            "role": "assistant" if number % 2 else "user",
            "content": text,
            "at": (start + timedelta(minutes=number + number // 64 * 600)).isoformat(),
        }
        for number, text in enumerate(texts[:turns])
    ]


def questions(count: int, seed: int = 1) -> list[str]:
    """All different, so that no cache can answer one."""
    chance, found = random.Random(seed), dict[str, None]()
    while len(found) < count:
        sentence = chance.choice(chance.choice(_subjects()))
        start = chance.randrange(len(sentence) // 2)
        if sentence.isascii():
            found[f"What did we say about {' '.join(sentence[start:].split()[1:7])}?"] = None
        else:
            found[f"之前说的{sentence[start : start + 10]}是怎么回事？"] = None
    return list(found)


class Rehearsed(LocalEmbedder):
    """The default embedder. While `timed` is false it may take vectors from an earlier run."""

    def __init__(self) -> None:
        super().__init__()
        self._cached, self.timed = cached(LocalEmbedder()), False

    def embed(self, texts: Sequence[str]) -> Vectors:
        return super().embed(texts) if self.timed else self._cached.embed(texts)
