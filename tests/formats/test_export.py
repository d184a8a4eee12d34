import json
from dataclasses import replace
from itertools import combinations

import pytest

from moorline import InvalidInputError, StoreError
from moorline.formats import CURRENT, FORMATS, NothingImportedError, Upload, export, import_files
from tests.formats.samples import said, upload

PHONE = "13912345678"


@pytest.fixture
def chat(open_engine):
    engine = open_engine("first.db", key="one key")
    chat = engine.session("trip", user="li", project="life", knowledge="wiki", title=f"To {PHONE}")
    question, _, secret, _ = chat.extend(said("I am vegetarian.", "Noted.", "Erase me", "Fine."))
    chat.add("assistant", "Like this:\n```sh\nls \ud83d", parent=question.id)
    chat.new_topic()
    last = chat.add("user", f"我的电话是{PHONE}", name="li", tags=["contact"], position=(-10.5, 20))
    note = chat.add("note", "Bring a coat", title="Packing", state="pinned")
    chat.link(last.id, note.id, "depends_on")
    chat.add_document("guide.md", "# Porto\n\nTrams.")
    engine.wait()
    chat.delete(secret.id)
    return chat


def imported(engine, file, **options):
    report = import_files(engine, Upload(file.file_name, file.text.encode()), **options)
    return engine.open(report.conversations[0].session_id), report


def whole(session):
    nodes = session.nodes(memories=True, deleted=True)
    info = replace(session.info, id="", version=0, vectors_version=0)
    return info, [replace(node, updated=0) for node in nodes], set(session.edges())


def test_the_native_format_round_trips_the_whole_graph(chat, open_engine):
    file = export(chat)
    assert PHONE not in file.text + file.file_name
    assert any(node.kind == "memory" for node in chat.nodes(memories=True))
    other = open_engine("second.db", key="one key")
    copy, report = imported(other, file)
    assert whole(copy) == whole(chat)
    assert report.warnings == []
    assert imported(other, file)[1].conversations[0].status == "unchanged"


def test_a_users_stores_open_each_others_exports(open_engine, tmp_path, monkeypatch):
    chat = open_engine("own key.db").session("chat")
    chat.add("user", f"我的电话是{PHONE}")
    file = export(chat)
    assert PHONE not in file.text
    assert PHONE in imported(open_engine("mine.db"), file)[0].path()[-1].content
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "someone else"))
    assert PHONE not in imported(open_engine("theirs.db"), file)[0].path()[-1].content


def test_another_key_gets_placeholders_unless_values_are_revealed(chat, open_engine):
    copy, report = imported(open_engine("second.db"), export(chat))
    assert copy.path()[-1].content.startswith("我的电话是[phone:")
    assert "another store's key" in str(report)
    copy, report = imported(open_engine("third.db"), export(chat, reveal=True))
    assert (copy.path()[-1].content, report.warnings) == (f"我的电话是{PHONE}", [])


def test_with_its_key_missing_a_store_does_not_export_less_than_it_seems_to(chat, open_engine):
    locked = open_engine("first.db").open(chat.id)
    with pytest.raises(StoreError, match="would lose sealed values"):
        export(locked)
    assert export(locked, reveal=True).masked == export(locked, "markdown").masked == 1


def test_an_unrelated_session_with_the_same_name_is_left_alone(chat, engine):
    mine = engine.session("trip", user="li")
    mine.add("user", "Mine")
    for _ in range(2):
        copy, _ = imported(engine, export(chat))
    assert copy.name.startswith("trip-")
    assert (len(mine.nodes()), len(engine.sessions())) == (1, 2)


def test_a_knowledge_base_round_trips(engine, open_engine):
    wiki = engine.knowledge("wiki")
    wiki.add_document("guide.md", "# Porto\n\nTrams.")
    other = open_engine("second.db")
    imported(other, export(wiki))
    (original,), (copy,) = wiki.nodes(), other.knowledge("wiki").nodes()
    assert (copy.content, copy.metadata) == (original.content, original.metadata)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"parent": "gone"}, "not an earlier message"),
        ({"at": "soon"}, "its field 'at'"),
        ({"shift": {"topic": "gone"}}, "missing node, gone"),
        ({"kind": "memory"}, "its field 'type'"),
    ],
)
def test_a_damaged_native_file_is_refused_whole(chat, engine, change, cause):
    (record,) = json.loads(export(chat).text)
    record["nodes"][1] |= change
    with pytest.raises(NothingImportedError, match=cause):
        import_files(engine, upload(record))
    assert engine.sessions() == []


@pytest.mark.parametrize("format", FORMATS)
def test_sensitive_values_leave_only_on_request(chat, format):
    masked, revealed = export(chat, format), export(chat, format, reveal=True)
    assert (PHONE in masked.text, masked.masked) == (False, 1)
    assert (PHONE in revealed.text, revealed.masked) == (True, 0)
    assert PHONE not in revealed.file_name
    assert b"Erase me" not in revealed.text.encode()


def test_openai_messages_for_one_path_or_all(chat):
    def paths(**options):
        lines = export(chat, "openai", reveal=True, **options).text.splitlines()
        return [[message["content"] for message in json.loads(line)["messages"]] for line in lines]

    current, other = paths()
    assert current == [node.content for node in chat.path()]
    assert other == ["I am vegetarian.", "Noted.", "Fine."]
    assert paths(focus=CURRENT) == [current]
    chat.mute(chat.nodes()[1].id)
    assert paths(focus=chat.nodes()[2].id) == [["I am vegetarian.", "Fine."]]


def test_markdown_gives_each_message_once(chat):
    text = export(chat, "markdown").text
    assert text.count("I am vegetarian.") == 1
    assert "ls \ufffd\n```\n\n### 3. User: li" in text
    assert "## Another branch, after message 1\n\n### 4. Assistant" in text
    assert "### Note: Packing\n\nBring a coat" in text
    assert "Noted." not in export(chat, "markdown", focus=CURRENT).text


def test_a_canvas_is_valid_and_comes_back(chat, engine):
    file = export(chat, "canvas", reveal=True)
    copy, _ = imported(engine, file)
    assert [node.content for node in copy.path()] == [node.content for node in chat.path()]
    assert sorted(node.role for node in copy.nodes()) == sorted(n.role for n in chat.nodes())
    assert [edge.relation for edge in copy.edges()] == ["depends_on"]

    canvas = json.loads(export([chat, chat], "canvas").text)
    ids = [item["id"] for item in canvas["nodes"] + canvas["edges"]]
    assert len(ids) == len(set(ids))
    assert all({edge["fromNode"], edge["toNode"]} <= set(ids) for edge in canvas["edges"])
    cards = [card for card in canvas["nodes"] if card["type"] == "text"]
    assert all(type(card[key]) is int for card in cards for key in ("x", "y", "width", "height"))
    for a, b in combinations(cards, 2):
        assert any(
            a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at]
            for at, size in (("x", "width"), ("y", "height"))
        )


def test_a_wrong_request_is_explained(chat):
    with pytest.raises(InvalidInputError, match="use one of moorline, canvas"):
        export(chat, "pdf")
    with pytest.raises(InvalidInputError, match="whole graph"):
        export(chat, focus=CURRENT)
    with pytest.raises(InvalidInputError, match="no session"):
        export([])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": ""}, "its field 'name'"),
        ({"next_topic": {"after": "gone", "topic": None}}, "missing node, gone"),
    ],
)
def test_a_damaged_session_is_refused(engine, open_engine, change, cause):
    chat = open_engine("other.db").session("plain")
    chat.add("user", "Hello")
    (record,) = json.loads(export(chat).text)
    record["session"] |= change
    with pytest.raises(NothingImportedError, match=cause):
        import_files(engine, upload(record))


def test_a_files_name_and_title_show_no_part_of_a_sensitive_value(engine):
    chat = engine.session("chat")
    chat.add("user", "I only want plans without a contract. My phone is 13912345678.")
    assert export(chat, "markdown").text.splitlines()[0].endswith("My phone is…")
    chat.update(title="Call 139_1234_5678")
    assert export(chat).file_name == "Call.moorline.json"
