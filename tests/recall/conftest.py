from dataclasses import dataclass

import numpy as np
import pytest

from moorline.embed.minilm import LocalEmbedder
from moorline.recall import FLOOR, Entry, Index, Query, Scope, encode, rank
from moorline.text.passages import split
from moorline.text.tokens import o200k


@dataclass
class History:
    """An index of texts, asked as assembly would ask it."""

    index: Index
    embedder: LocalEmbedder | None

    def add(self, text, role="user", slot=None, embed=True, **fields):
        slot = max(self.index.entries, default=-1) + 1 if slot is None else slot
        passages = split(text, "prose" if role == "doc" else "message", o200k)
        entry = Entry(text, passages, role, document=role == "doc", **fields)
        self.index.put([(slot, entry)])
        if self.embedder and embed:
            self.index.attach(slot, encode([entry], self.embedder)[0])
        return slot

    def chat(self, texts, **fields):
        roles = ("user", "assistant")
        return [self.add(text, roles[n % 2], **fields) for n, text in enumerate(texts)]

    def query(self, text, **fields):
        return Query(text, self.embedder.embed([text])[0] if self.embedder else None, **fields)

    def scope(self, slots=None):
        return Scope(self.index, np.array(sorted(self.index.entries) if slots is None else slots))

    def hits(self, text, slots=None, **fields):
        return rank(self.query(text, **fields), [self.scope(slots)])

    def best(self, text, **fields):
        hit = max(self.hits(text, **fields), key=lambda hit: hit.score)
        assert hit.score > 20 * FLOOR
        return hit.slot


@pytest.fixture
def by_words():
    return History(Index(), None)


@pytest.fixture
def by_meaning():
    return History(Index(), LocalEmbedder())


@pytest.fixture(params=["by_words", "by_meaning"])
def history(request):
    return request.getfixturevalue(request.param)
