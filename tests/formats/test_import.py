import io
import json

import docx
import pytest

from moorline import StoreError
from moorline.formats import NothingImportedError, Upload, import_files, sources
from moorline.store.editor import Editor
from tests.documents.samples import PICTURE, pdf
from tests.formats.samples import (
    arrows,
    card,
    chatgpt,
    chatgpt_node,
    claude,
    open_webui,
    said,
    upload,
    zipped,
)


def only(engine, *given, **options):
    (imported,) = import_files(engine, given, **options).conversations
    return engine.open(imported.session_id, owner=options.get("owner", "local"))


def tree(session):
    """Each message's text, and its parent's."""
    return {n.content: n.parent and session.node(n.parent).content for n in session.nodes()}


def path(session):
    return [node.content for node in session.path()]


def refusal(engine, given):
    with pytest.raises(NothingImportedError) as caught:
        import_files(engine, given)
    return str(caught.value)


def test_chatgpt_keeps_forks_and_the_open_branch(engine):
    report = import_files(engine, upload([chatgpt()]))
    (chat,) = engine.sessions()
    question = "去哪里玩？\n\n[image]"
    assert tree(chat) == {question: None, "Try Porto.": question, "Try Ly": question}
    assert path(chat) == [question, "Try Porto."]
    assert [node.at.timestamp() - 1.7e9 for node in chat.nodes()] == [0, 5, 9]
    assert chat.nodes()[2].metadata == {"model": "gpt-4o", "partial": True}
    assert chat.title == "Trip"
    assert report.left_out == {
        "system and hidden messages": 1,
        "reasoning steps": 1,
        "tool steps": 2,
    }


def test_claude_keeps_artifacts_and_uploaded_text(engine):
    chat = only(engine, upload([claude()]))
    assert path(chat) == [
        "Age?\n\n[file: notes.txt]",
        "Very old.\n\nCheck:\n\n```python\nprint(1)\n```",
    ]
    assert tree(chat)["Old."] == "Age?\n\n[file: notes.txt]"
    assert "from 1998" in json.dumps(chat.context("How old is it?").messages)


def test_open_webui_may_have_several_roots(engine):
    chat = only(engine, upload([open_webui()]))
    assert tree(chat) == {"2+2?": None, "4": "2+2?", "2+3?": None}
    assert path(chat) == ["2+2?", "4"]
    assert only(engine, upload(open_webui()["chat"] | {"id": "sums"})).id == chat.id


CALL = {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}
MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Go"}], "name": "li"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "content": "", "tool_call_id": "c"},
]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(MESSAGES),
        json.dumps([MESSAGES]),
        json.dumps({"messages": MESSAGES}, indent=2, sort_keys=True).replace("\n", "\r\n"),
        json.dumps({"conversations": [{"messages": MESSAGES}]}),
        "\ufeff\n" + json.dumps({"messages": MESSAGES}) + "\n\n",
        "\n".join(map(json.dumps, MESSAGES)),
    ],
)
def test_openai_messages_come_in_as_they_are(engine, text):
    chat = only(engine, Upload("chat.txt", text.encode()))
    assert [node.message for node in chat.path()] == MESSAGES


def test_sharegpt_calls_are_paired_and_preferences_fork(engine):
    turns = [
        ("Human", "Weather?"),
        ("function_call", '{"name": "weather", "arguments": {"city": "北京"}}'),
        ("observation", "sunny"),
    ]
    record = {
        "conversations": [{"from": speaker, "value": text} for speaker, text in turns],
        "chosen": {"from": "gpt", "value": '<div class="markdown prose"><p>It is <b>sunny</b>.'},
        "rejected": {"from": "gpt", "value": "No idea."},
    }
    chat = only(engine, upload([record]))
    _, call, result, answer = (node.message for node in chat.path())
    assert call["tool_calls"][0]["function"]["arguments"] == '{"city": "北京"}'
    assert result["tool_call_id"] == call["tool_calls"][0]["id"]
    assert answer["content"] == "It is **sunny**."
    assert tree(chat)["No idea."] == "sunny"


def test_a_canvas_gives_messages_notes_links_and_tags(engine):
    cards = [
        card("b", "Answer", 0, 100, chat_role="assistant"),
        card("a", "Question", role="user"),
        card("n", "Background", 500, 10),
        card("e", ""),
        {
            "id": "g",
            "type": "group",
            "label": "Ideas",
            "x": 450,
            "y": 0,
            "width": 200,
            "height": 99,
        },
    ]
    canvas = {"nodes": cards, "edges": arrows("ab", "ba", "na", "ga")}
    chat = only(engine, upload(canvas, "Plan.canvas"))
    question, answer, note = chat.nodes()
    assert (chat.title, path(chat)) == ("Plan", ["Question", "Answer"])
    assert (note.kind, note.position, note.tags) == ("note", (500, 10), ("Ideas",))
    assert {(edge.source, edge.target) for edge in chat.edges()} == {
        (question.id, note.id),
        (question.id, answer.id),
    }
    cards.append(card("m", "More"))
    assert len(only(engine, upload(canvas, "Renamed.canvas")).nodes()) == 4


def test_a_second_import_adds_only_what_is_new(engine):
    record = chatgpt()
    chat = only(engine, upload([record]))
    version = chat.info.version
    again = import_files(engine, upload(record, "copy.json", sort_keys=True))
    assert (again.conversations[0].status, chat.info.version) == ("unchanged", version)

    chat.delete(chat.nodes()[2].id)
    record["mapping"]["more"] = chatgpt_node("porto", "user", "When?", 20)
    record["current_node"] = "more"
    (imported,) = import_files(engine, upload([record])).conversations
    assert (imported.status, imported.messages) == ("extended", 1)
    assert path(chat)[-1] == "When?"
    assert "Try Ly" not in tree(chat)

    chat.add("assistant", "Said here.")
    record["mapping"]["last"] = chatgpt_node("more", "assistant", "Said there.", 21)
    import_files(engine, upload([record | {"current_node": "last"}]))
    assert (path(chat)[-1], tree(chat)["Said there."]) == ("Said here.", "When?")


def test_lists_with_no_ids_are_known_by_their_turns(engine):
    short, long = said("Hi", "Hello"), said("Hi", "Hello", "Bye")
    for statuses in ["new", "new"], ["unchanged", "unchanged"]:
        report = import_files(engine, upload([short, long]))
        assert [imported.status for imported in report.conversations] == statuses
    grown = only(engine, upload(said("Hi", "Hello", "Bye", "See you")))
    assert (grown.id, len(grown.nodes())) == (report.conversations[1].session_id, 4)


def test_old_chats_are_recalled_from_their_project_and_user_alone(engine):
    import_files(engine, upload([chatgpt()]), user="li")
    import_files(engine, upload([chatgpt()]), user="li", project="life")

    def recalls(**scope):
        prompt = engine.session("now", **scope).context("Did you suggest Porto?").messages
        return "Try Porto." in json.dumps(prompt)

    assert recalls(user="li", project="life")
    assert not recalls(user="wu", project="life")
    assert not recalls(user="li", project="life", owner="other")


def test_an_interrupted_import_leaves_no_half_conversation(engine, monkeypatch):
    add, calls = Editor.add, iter(range(99))

    def failing(editor, node):
        if next(calls) == 4:
            raise StoreError("the disk is full")
        return add(editor, node)

    monkeypatch.setattr(Editor, "add", failing)
    file = upload([chatgpt("one"), chatgpt("two")])
    with pytest.raises(StoreError):
        import_files(engine, file)
    assert [len(chat.nodes()) for chat in engine.sessions()] == [3]
    import_files(engine, file)
    assert [len(chat.nodes()) for chat in engine.sessions()] == [3, 3]


def test_an_export_gives_its_conversations_and_nothing_else(engine, tmp_path):
    files = {
        "conversations-000.json": [chatgpt("one")],
        "conversations-001.json": [chatgpt("two")],
        "user.json": {"email": "li@example.com"},
        "chat.html": "<p>The chats again</p>",
    }
    (tmp_path / "export").mkdir()
    for name, content in files.items():
        (tmp_path / "export" / name).write_text(json.dumps(content))
    for given in Upload("download", zipped(files)), tmp_path / "export":
        steps = []
        report = import_files(engine, given, into=engine.knowledge("kb"), progress=steps.append)
        assert (len(report.conversations), report.documents, report.skipped) == (2, [], [])
        fractions = [step.fraction for step in steps]
        assert (max(fractions), fractions[-1], steps[-1].conversations) == (1, 1, 2)
    assert len(engine.sessions()) == 2


def test_documents_go_to_their_session_and_bad_files_stop_nothing(engine, tmp_path):
    wiki = engine.knowledge("wiki")
    files = {"a/refunds.md": "[x] # Refunds", "package.json": {"name": "x"}, "a/.hidden": "x"}
    given = [
        Upload("scan.pdf", pdf([PICTURE])),
        tmp_path / "missing.md",
        Upload("wiki.zip", zipped(files)),
    ]
    report = import_files(engine, given, into=wiki)
    assert [node.title for node in wiki.nodes()] == ["a/refunds.md", "package.json"]
    assert list(map(str, report.skipped)) == [
        f"{tmp_path / 'missing.md'}: there is no such file or folder",
        "scan.pdf: the PDF is scanned or has no text; run OCR on it first",
    ]
    assert len(import_files(engine, given[2], into=wiki).unchanged) == 2


def test_scanned_pages_among_readable_ones_are_reported(engine):
    file = Upload("lease.pdf", pdf(["Rent is due monthly.", PICTURE]))
    report = import_files(engine, file, into=engine.session("home"))
    assert report.warnings == ["lease.pdf: pages that are only pictures were not read: 2"]


def test_a_bad_conversation_costs_only_itself(engine):
    looped, misdated = chatgpt("loop"), claude()
    looped["mapping"]["root"]["parent"] = "porto"
    misdated["chat_messages"][0]["created_at"] = "01/02/2025"
    records = [
        {"title": "Blank"},
        looped,
        misdated,
        chatgpt() | {"title": []},
        chatgpt(),
        chatgpt(),
    ]
    report = import_files(engine, Upload("cut.json", json.dumps(records).encode()[:-200]))
    assert len(report.conversations) == len(engine.sessions()) == 1
    causes = ["('Blank'): it has no", "own ancestor", "YYYY-MM-DD", "should be text", "truncated"]
    for skip, cause in zip(report.skipped, causes, strict=True):
        assert cause in str(skip)


MANIFEST = {"files": [{"name": "conversations-000.zip", "url": "https://example.com/1"}]}
UNREADABLE = {
    "empty.json": (b"[]", "holds no conversation"),
    "notes.md": (b"# Notes", "name a session or knowledge base"),
    "gbk.json": (json.dumps(said("你好"), ensure_ascii=False).encode("gbk"), "not UTF-8"),
    "half.json": (json.dumps(said("a", "b")).encode()[:-9], "truncated"),
    "half.zip": (zipped({"conversations.json": [chatgpt()]})[:300], "truncated"),
    "deep.json": (b'{"a":' * 100_000, "nested too deeply"),
    "manifest.json": (json.dumps(MANIFEST).encode(), "get the conversations zip"),
    "future.json": (b'{"format": "moorline", "version": 2}', "upgrade Moorline"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_importing_nothing_fails_with_the_file_and_the_cause(engine, name):
    data, cause = UNREADABLE[name]
    message = refusal(engine, Upload(name, data))
    assert f"Skipped {name}: " in message
    assert cause in message
    assert engine.sessions() == []


def test_an_archive_past_the_limit_is_refused(engine, monkeypatch):
    monkeypatch.setattr(sources, "ARCHIVE_BYTES", 100)
    archive = Upload("big.zip", zipped({"conversations.json": [chatgpt()]}))
    assert "big.zip: it unpacks to" in refusal(engine, archive)


def variations(value):
    """The value, with each of its parts in turn replaced by something of another type."""
    yield from (None, 7, "x", [7], {"x": 7})
    if isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: other} for other in variations(item))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield from ([*value[:at], other, *value[at + 1 :]] for other in variations(item))


def test_no_misshapen_record_crashes_an_import(engine):
    canvas = {"nodes": [card("a", "A", role="user"), card("b", "B")], "edges": arrows("ab")}
    shared = {"conversations": [{"from": "function_call", "value": "[7]"}], "system": "s"}
    records = [chatgpt(), claude(), open_webui(), {"messages": MESSAGES}, canvas, shared]
    odd = [variation for record in records for variation in variations(record)]
    report = import_files(engine, upload([chatgpt(), *odd]))
    assert len(report.conversations) + len(report.skipped) == len(odd) + 1


def test_a_readme_that_quotes_a_request_stays_a_document(engine):
    text = f"[![CI](ci.svg)](ci)\n\n# API\n\n```json\n{json.dumps(said('Hello'))}\n```\n"
    wiki = engine.knowledge("wiki")
    report = import_files(engine, Upload("README.md", text.encode()), into=wiki)
    assert [node.content for node in wiki.nodes()] == [text]
    assert (report.conversations, report.skipped) == ([], [])


@pytest.mark.parametrize("folder", ["Export/", "Export\\", "./"])
def test_an_export_that_was_zipped_again_keeps_its_account_out(engine, folder):
    chats = "\ufeff" + json.dumps([chatgpt()], indent=1).replace("\n", "\r\n")
    files = {
        f"{folder}Conversations.JSON": chats,
        f"{folder}User.JSON": {"email": "li@example.com"},
        f"__MACOSX/{folder}._Conversations.JSON": "\0\5\26\7",
    }
    report = import_files(engine, Upload("A.ZIP", zipped(files)), into=engine.knowledge("kb"))
    assert (len(report.conversations), report.documents, report.skipped) == (1, [], [])


def test_an_archive_gives_what_its_folder_would(engine, tmp_path):
    wanted = ["app/README.MD", "app/package.json", "wiki/build/steps.md"]
    unwanted = ["app/dist/app.js", "app/env/pyvenv.cfg", "app/env/bin/run.py", "app/.git/config"]
    files = dict.fromkeys([*wanted, *unwanted, "wiki/desktop.ini"], '"text"')
    files |= {"chats/conversations.json": json.dumps([chatgpt()]), "chats/user.json": "{}"}
    for name, text in files.items():
        (file := tmp_path / "all" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    from_windows = {name.replace("/", "\\"): text for name, text in files.items()}
    for number, given in enumerate([tmp_path / "all", Upload("all.zip", zipped(from_windows))]):
        base = engine.knowledge(str(number))
        assert len(import_files(engine, given, into=base).conversations) == 1
        assert sorted(node.title for node in base.nodes()) == wanted


def test_names_in_an_archive_are_never_garbled(engine):
    def unflagged(name):
        return Upload("a.zip", zipped({"x" * len(name): "Rent"}).replace(b"x" * len(name), name))

    wiki = engine.knowledge("wiki")
    import_files(engine, unflagged("租房合同.md".encode()), into=wiki)
    assert [node.title for node in wiki.nodes()] == ["租房合同.md"]
    with pytest.raises(NothingImportedError, match="names are not UTF-8; unpack it"):
        import_files(engine, unflagged("租房合同.md".encode("gbk")), into=wiki)


@pytest.mark.parametrize(
    ("name", "marker"), [("sums.xlsm", "[Content_Types].xml"), ("sums.ods", "mimetype")]
)
def test_an_office_file_is_not_taken_for_an_archive(engine, name, marker):
    file = Upload(name, zipped({marker: "<a/>", "content.xml": "<b/>"}))
    with pytest.raises(NothingImportedError, match="not a kind of file that can be read"):
        import_files(engine, file, into=engine.knowledge("wiki"))


def test_a_word_file_is_known_by_its_content(engine):
    word, data, wiki = docx.Document(), io.BytesIO(), engine.knowledge("wiki")
    word.add_heading("Lease")
    word.save(data)
    files = [Upload(name, data.getvalue()) for name in ("A.DOCX", "download", "lease.doc")]
    import_files(engine, [*files, Upload("a.zip", zipped({"b.docx": data.getvalue()}))], into=wiki)
    assert [node.content for node in wiki.nodes()] == ["# Lease"] * 4
