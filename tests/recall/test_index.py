import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moorline.embed.embedder import FunctionEmbedder
from moorline.errors import InvalidInputError
from moorline.recall import Entry, Index, encode
from moorline.text.passages import split

FRUIT = ["fig", "kiwi", "lime", "plum"]
COUNTING = FunctionEmbedder(lambda texts: [[t.count(f) for f in FRUIT] for t in texts], "counting")


def entry(text):
    return Entry(text, split(text, "message", len), "user")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from([*FRUIT, None]), st.booleans())))
def test_an_index_holds_only_the_last_write_to_each_slot(writes):
    index, texts, embedded = Index(), {}, set()
    for slot, text, embed in writes:
        embedded.discard(slot)
        texts[slot] = text
        if text is None:
            index.remove(slot)
            continue
        index.put([(slot, entry(text))])
        if embed:
            index.attach(slot, encode([entry(text)], COUNTING)[0])
            embedded.add(slot)

    for fruit in FRUIT:
        assert {slot for slot, _ in index.search(fruit, 10)} == {
            slot for slot, text in texts.items() if text == fruit
        }
    assert set(index.unembedded()) == {slot for slot, text in texts.items() if text} - embedded
    for slot, text in texts.items():
        vector = index.vector(slot)
        assert FRUIT[vector.argmax()] == text if slot in embedded else vector is None


def test_search_puts_the_fullest_match_first():
    index = Index()
    index.put(enumerate(map(entry, ["fig jam", "fig and plum jam", "lime"])))
    assert index.search("plum figs", 5) == [(1, 0), (0, 0)]


def test_vectors_of_another_model_are_refused():
    index, wider = Index(), FunctionEmbedder(lambda texts: np.ones((len(texts), 9)), "wider")
    index.put(enumerate(map(entry, FRUIT)))
    index.attach(0, encode([entry("fig")], COUNTING)[0])
    with pytest.raises(InvalidInputError, match="another model"):
        index.attach(1, encode([entry("kiwi")], wider)[0])


def test_a_repeated_sentence_is_embedded_once():
    seen = []
    embedder = FunctionEmbedder(lambda texts: seen.extend(texts) or COUNTING.embed(texts), "spy")
    encode([entry("A fig. A kiwi."), entry("A fig.")], embedder)
    assert seen.count("A fig.") == 1
