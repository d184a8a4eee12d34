"""No text breaks an index, and an index that does break is never taken for an empty one."""

import random

import numpy as np
import pytest

from moorline.graph.analysis import Analyser
from moorline.recall import Index
from moorline.recall.postings import Postings
from tests.prompts import small_talk, text

FACT, QUESTION = "Diesel is sold at the south pontoon.", "Where is diesel sold?"
ODD = [
    *(
        "---",
        "[]",
        "{}",
        "* * *",
        "...",
        "？！。",
        "|---|---|",
        "```\n```",
        "# ",
        "_",
        "'",
        "<!-- -->",
    ),
    *("the of and", "it is", "的了吗", "🙂", "👩‍👩‍👧 🇵🇹", "\ud83d", "\u0301", "\ufdfa", "\u00a8"),
    *(" ", "\n\n", "\t", "\u3000", "\u200b", "\u2028", "\x1c", "\x85"),
    *("x" * 6000, "7" * 3000, "=" * 5000, "龘" * 700, "🙂" * 700, "- " * 900, "the " * 1200),
]


def hashed(texts):
    return np.array(
        [np.bincount([len(t) % 8, *(ord(c) % 8 for c in t[:40])], None, 8) for t in texts]
    )


def odd_text(chance):
    return chance.choice(["", " ", "\n\n"]).join(chance.choices(ODD, k=chance.choice([1, 1, 4])))


@pytest.fixture
def break_index(monkeypatch):
    def broken(*_):
        raise MemoryError

    return lambda: monkeypatch.setattr(Postings, "add", broken)


@pytest.mark.sqlite
@pytest.mark.parametrize("seed", range(6))
def test_odd_texts_hide_nothing_beside_them_before_or_after_a_restart(open_engine, seed):
    chance = random.Random(seed)
    options = {"embedder": hashed} if seed % 2 else {}
    engine = open_engine(**options)
    base, chat = engine.knowledge("kb"), engine.session("chat", project="p")
    base.add_document("fuel.md", FACT)
    chat.add("assistant", FACT)
    assert base.search("sold diesel") and chat.search("sold diesel")
    for number in range(12):
        chat.add(chance.choice(["user", "assistant"]), odd_text(chance))
        chat.add("note", odd_text(chance), title=chance.choice(["", "---", "Notes"]))
        if (content := odd_text(chance)).strip():
            name = chance.choice(["a", "notes", "_"]) + chance.choice([".md", ".json", ""])
            chance.choice([base, chat]).add_document(name, content, source=str(number))

    for opened in engine, open_engine(**options):
        opened.wait()
        for session in opened.knowledge("kb"), opened.session("chat"):
            assert [match.node.content for match in session.search("sold diesel")] == [FACT]
        readers = opened.session("reader", knowledge="kb"), opened.session("other", project="p")
        for reader in *readers, opened.session("chat"):
            assert FACT in text(reader.context(QUESTION))
            assert reader.context(odd_text(chance) + "?", budget=300).messages


@pytest.mark.parametrize(("name", "content"), [("rule.md", "---"), ("empty.json", "[]")])
def test_a_document_with_no_words_is_found_by_its_name(open_engine, name, content):
    open_engine().knowledge("kb").add_document(name, content)
    base = open_engine().knowledge("kb")
    assert [match.node.content for match in base.search(name)] == [content]


def test_an_index_that_cannot_be_built_fails_every_time_and_then_recovers(
    engine, break_index, monkeypatch
):
    engine.knowledge("kb").add_document("fuel.md", FACT)
    chat = engine.session("chat", knowledge="kb")
    break_index()
    for _ in range(2):
        with pytest.raises(MemoryError):
            chat.context(QUESTION)
    monkeypatch.undo()
    assert FACT in text(chat.context(QUESTION))


def test_a_stored_document_that_missed_the_index_is_an_error_until_it_is_in(
    engine, break_index, monkeypatch, caplog
):
    base, chat = engine.knowledge("kb"), engine.session("chat", knowledge="kb")
    base.add_document("tides.md", "High water is at noon.")
    chat.context(QUESTION)
    break_index()
    base.add_document("fuel.md", FACT)
    assert "MemoryError" in caplog.text
    with pytest.raises(MemoryError):
        chat.context(QUESTION)
    monkeypatch.undo()
    assert FACT in text(chat.context(QUESTION))


def test_a_project_that_failed_to_follow_a_session_tries_again(engine, break_index, monkeypatch):
    engine.session("old", project="p").add("assistant", FACT)
    chat = engine.session("new", project="p")
    break_index()
    for _ in range(2):
        with pytest.raises(MemoryError):
            chat.context(QUESTION)
    monkeypatch.undo()
    assert FACT in text(chat.context(QUESTION))


def test_changes_that_were_read_halfway_are_read_again(open_engine, monkeypatch):
    base = open_engine().knowledge("kb")
    base.add_document("tides.md", "High water is at noon.")
    assert not base.search("sold diesel")
    elsewhere = open_engine(tokenizer=len).knowledge("kb")
    elsewhere.add_document("fuel.md", FACT)
    elsewhere.add_document("last.md", "The end.")
    analyse = Analyser.__call__

    def interrupted(analyser, node):
        if node.title == "last.md":
            raise KeyboardInterrupt
        return analyse(analyser, node)

    monkeypatch.setattr(Analyser, "__call__", interrupted)
    with pytest.raises(KeyboardInterrupt):
        base.nodes()
    monkeypatch.undo()
    assert [match.node.content for match in base.search("sold diesel")] == [FACT]


def test_vectors_that_a_finished_job_left_out_are_made_after_all(open_engine):
    first = open_engine(embedder=hashed)
    first.wait()
    first.knowledge("kb").add_document("fuel.md", FACT)
    jobs = first.runtime.store.jobs
    for job in jobs.pending(9):
        jobs.settle(job, None)

    engine = open_engine(embedder=hashed)
    assert FACT in text(engine.session("chat", knowledge="kb").context(QUESTION))
    engine.wait()
    with engine.knowledge("kb").replica.read() as replica:
        assert replica.index().unembedded() == []


def test_vectors_that_do_not_fit_are_reported_once(open_engine, monkeypatch, caplog):
    first = open_engine(embedder=hashed)
    first.session("chat").extend([{"role": "assistant", "content": FACT}, *small_talk(20)])
    first.wait()
    attach = Index.attach

    def into_a_wider_index(index, slot, blob):
        index.dimensions = 9
        attach(index, slot, blob)

    monkeypatch.setattr(Index, "attach", into_a_wider_index)
    assert FACT in text(open_engine(embedder=hashed).session("chat").context(QUESTION, budget=300))
    assert caplog.text.count("words alone") == 1
