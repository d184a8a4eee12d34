from datetime import UTC, datetime
from itertools import pairwise

import pytest

from moorline import ROOT, ConflictError, InvalidInputError, LimitError, NotFoundError
from tests.prompts import sent, small_talk, text


def test_a_message_keeps_its_parts_and_unknown_fields(open_engine):
    parts = [{"type": "text", "text": "看这张图"}, {"type": "image_url", "image_url": {"url": "u"}}]
    message = {"role": "user", "content": parts, "name": "ann", "x-vendor": {"a": [1, None]}}
    open_engine().session("chat").extend([message | {"at": "2024-03-01T10:00:00Z"}])
    (node,) = open_engine().session("chat").nodes()
    assert (node.message, node.content) == (message, "看这张图")
    assert node.at == datetime(2024, 3, 1, 10, tzinfo=UTC)


def test_forks_do_not_see_each_other(chat):
    question = chat.add("user", "Where should we go?")
    north = chat.add("assistant", "Go north to Tromsø.")
    south = chat.add("assistant", "Go south to Lisbon.", parent=question.id)
    assert sent(chat.context("Why?", focus=north.id)) == [question.id, north.id]
    assert sent(chat.context("Why?")) == [question.id, south.id]
    assert sent(chat.context("Why?", focus=ROOT)) == []
    assert "not on the path" in chat.context("Why?").trace.explain(north.id).why


def test_owners_users_and_like_names_share_nothing(engine):
    engine.session("chat-1", owner="a", project="p").add("user", "The vault code is heron.")
    others = [
        engine.session("chat-1", owner="b", project="p"),
        engine.session("chat-1", owner="a", user="u", project="p"),
        engine.session("chat-1", owner="a", credential="k", project="p"),
        engine.session("chat-10", owner="a"),
    ]
    assert all("heron" not in text(other.context("What is the vault code?")) for other in others)
    with pytest.raises(NotFoundError):
        engine.open(others[0].id, owner="a")
    engine.delete_owner("b")
    assert len(engine.sessions(owner="a")) == 4 and not engine.sessions(owner="b")


def test_a_project_recalls_only_the_current_paths_of_its_sessions(engine):
    first = engine.session("first", project="trip")
    question = first.add("user", "Which hotel did we book in Kyoto?")
    first.add("assistant", "The Kyoto hotel is called Abandoned Inn.")
    booked = first.add("assistant", "The Kyoto hotel is called Maple House.", parent=question.id)
    second = engine.session("second", project="trip")
    prompt = text(second.context("What is the Kyoto hotel called?"))
    assert "Maple House" in prompt and "Abandoned" not in prompt
    first.mute(booked.id)
    assert "Maple House" not in text(second.context("What is the Kyoto hotel called?"))
    first.reset(booked.id)
    engine.delete(first)
    assert "Maple House" not in text(second.context("What is the Kyoto hotel called?"))


def test_links_reach_three_hops_and_dependencies_come_first(chat):
    notes = [chat.add("note", f"note number {number}") for number in range(4)]
    for needing, needed in pairwise(notes):
        chat.link(needing.id, needed.id, "depends_on")
    chat.add("user", "hello", links=[notes[0].id])
    assert sent(chat.context("go on"), "linked") == [note.id for note in notes[2::-1]]


def test_material_on_a_branch_stays_there(chat):
    first = chat.add("user", "Plan A")
    chat.add("decision", "We chose Postgres for billing.", parent=first.id)
    chat.add("user", "Plan B", parent=ROOT)
    assert "Postgres" not in text(
        chat.context("Which database for billing, Postgres?").messages[:-1]
    )
    assert "We chose" not in text(chat.context("Which database for billing?"))
    assert "We chose" in text(chat.context("anything", focus=first.id))


def test_a_deleted_message_leaves_its_children_and_can_be_restored(chat):
    first, second = chat.add("user", "the first"), chat.add("assistant", "the second")
    note = chat.add("note", "a note", parent=first.id)
    edges = chat.edges()
    chat.delete(first.id)
    assert chat.nodes() == [second, note] and chat.node(first.id).content == ""
    assert chat.edges() == []
    chat.restore(first, edges)
    assert sent(chat.context("next")) == [first.id, second.id, note.id]


def test_a_stale_edit_is_a_conflict(open_engine):
    one, other = open_engine().session("chat"), open_engine().session("chat")
    note = one.add("note", "first")
    other.edit(note.id, "second", version=note.version)
    with pytest.raises(ConflictError):
        one.edit(note.id, "third", version=note.version)
    assert one.node(note.id).content == "second"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"role": "robot", "content": "x"}, "unknown role 'robot'"),
        ({"role": "user", "content": 3}, "content must be text"),
        ({"role": "user", "content": "x", "at": "03/04/2024"}, "could be 2024-03-04 or 2024-04-03"),
        ("just text", "must be an object"),
    ],
)
def test_one_bad_message_is_named_and_none_is_stored(chat, bad, cause):
    with pytest.raises(InvalidInputError, match=f"message 3: .*{cause}"):
        chat.extend([*small_talk(1), bad])
    assert chat.nodes() == []


def test_a_failed_write_changes_nothing(chat):
    chat.add("user", "kept")
    with pytest.raises(NotFoundError):
        chat.add("user", "lost", links=["nowhere"])
    chat.add("assistant", "also kept")
    assert [node.content for node in chat.path()] == ["kept", "also kept"]


def test_deep_nesting_is_refused(chat):
    nested = []
    for _ in range(5000):
        nested = [nested]
    with pytest.raises(LimitError, match="nested"):
        chat.add("user", "x", extra=nested)


def test_changing_a_prompt_changes_nothing_stored(chat):
    chat.add("user", "original")
    chat.context().messages[0]["content"] = "tampered"
    assert chat.context().messages == [{"role": "user", "content": "original"}]


def test_search_finds_short_chinese_words_and_parts_of_words(chat):
    chinese, english = chat.add("user", "我们明天部署新版本"), chat.add("note", "PostgreSQL tuning")
    assert [match.node for match in chat.search("部署")] == [chinese]
    assert [match.node for match in chat.search("postgr")] == [english]
    assert chat.search("zebra") == []
