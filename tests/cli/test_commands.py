import json

import pytest

from moorline.evaluate.material import material, messages_of

ALLERGY = "I'm allergic to peanuts."
MESSAGES = messages_of([(ALLERGY, "Noted."), *material("en").chatter(10, 0)])


@pytest.fixture
def imported(run, write, engine):
    run("import", write("chat.json", MESSAGES), "--session", "lunch")
    return engine.session("lunch")


def test_a_lone_conversation_takes_the_name_and_later_grows(run, write, imported, engine):
    longer = write("chat.json", [*MESSAGES, {"role": "user", "content": "One more thing."}])
    [result] = run("import", longer, "-s", "lunch", "--json").json["conversations"]
    assert (result["name"], result["status"], result["messages"]) == ("lunch", "extended", 1)
    assert len(imported.path()) == len(MESSAGES) + 1
    assert len(engine.sessions()) == 1


def test_another_conversation_is_not_mixed_into_a_session(fails, write, imported):
    other = write("other.json", [{"role": "user", "content": "Something else"}])
    assert "has another conversation" in fails("import", other, "-s", "lunch")
    assert len(imported.nodes()) == len(MESSAGES)


def test_several_conversations_get_sessions_of_their_own(run, write, engine):
    chats = ({"messages": [{"role": "user", "content": text}]} for text in ("一", "二"))
    result = run("import", write("two.jsonl", *chats), "-s", "both", "--project", "archive")
    assert "alone in its file" in result.err
    assert [chat.info.project for chat in engine.sessions()] == ["archive", "archive"]


def test_documents_reach_a_session_through_its_knowledge_base(run, tmp_path):
    (tmp_path / "wiki").mkdir()
    (tmp_path / "wiki/leave.md").write_text("# Leave\nParental leave lasts sixteen weeks.")
    (tmp_path / "wiki/broken.pdf").write_bytes(b"%PDF-1.4")
    assert "broken.pdf" in run("import", "wiki", "--knowledge", "hr", "-s", "help").out
    assert "sixteen weeks" in run("context", "How long is parental leave?", "-s", "help").out


def test_a_secret_file_is_refused_until_it_is_allowed(run, fails, write, engine):
    files = write("prod.env", "A=1"), write("notes.md", "Notes")
    assert "--allow-secrets" in fails("import", files[0], "-s", "chat")
    assert "may hold keys or passwords): prod.env" in run("import", *files, "-s", "chat").out
    assert len(engine.session("chat").nodes()) == 1
    assert "1 added" in run("import", files[0], "-s", "chat", "--allow-secrets").out


def test_a_replacement_is_said_with_the_command_that_undoes_it(run, fails, write, engine):
    run("import", write("a.md", "First"), "--knowledge", "wiki")
    again = "import", write("a.md", "Second"), "--knowledge", "wiki"
    assert "would replace a different text): a.md" in fails(*again, "--existing", "refuse")
    result = run(*again)
    assert "0 added, 1 replaced" in result.out and "Replaced: a.md" in result.out
    run(*result.err.partition(": moorline ")[2].split())
    assert [node.content for node in engine.knowledge("wiki").nodes()] == ['"First"']


def test_importing_nothing_leaves_nothing(fails, engine):
    fails("import", "absent.md", "-s", "new", "--knowledge", "base")
    assert engine.sessions() == engine.knowledge_bases() == []


def test_context_is_the_librarys_and_stores_nothing(run, imported):
    shown = run("context", "Any peanuts in pesto?", "--budget", 200, "--json").json
    assert shown["messages"] == imported.context("Any peanuts in pesto?", budget=200).messages
    assert sum(i["tokens"] for i in shown["trace"]["items"] if i["included"]) == shown["tokens"]
    assert len(imported.nodes()) == len(MESSAGES)
    assert "Budget 200" in run("context", "Any peanuts in pesto?", "--budget", 200).out


def test_context_says_why_from_any_focus(run, fails, imported):
    first, second, _, later = (node.id[:8] for node in imported.nodes()[:4])
    assert "In the prompt" in run("context", "Hm", "--focus", second, "--why", first).out
    assert "not on the path" in run("context", "Hm", "--focus", second, "--why", later).out
    linked = run("context", "Hm", "--focus", second, "--link", later, "--why", later, "--json")
    assert linked.json["layer"] == "linked"
    assert "no node" in fails("context", "-s", "lunch", "--why", "zzzz")


def test_an_export_comes_back_whole(run, imported, open_engine, tmp_path):
    run("export", "-o", "all.json")
    run("import", "all.json", "--db", "second.db")
    copy = open_engine(tmp_path / "second.db").session("lunch")
    assert [(n.id, n.content) for n in copy.nodes()] == [
        (n.id, n.content) for n in imported.nodes()
    ]


@pytest.mark.parametrize(
    ("name", "start"), [("a.MD", "# "), ("a.jsonl", '{"messages"'), ("a.json", '[\n{"format"')]
)
def test_an_export_is_in_the_format_that_its_name_says(run, imported, tmp_path, name, start):
    run("export", "-o", name)
    assert (tmp_path / name).read_text().startswith(start)


def test_an_export_masks_unless_asked(run, chat):
    first = chat.add("user", "我的手机号是13812345678")
    chat.add("assistant", "好的")
    masked = run("export", "-f", "markdown")
    assert "13812345678" not in masked.out and "masked: 1" in masked.err
    path = run("export", "-f", "openai", "-s", "chat", "--focus", first.id[:8], "--reveal").json
    assert [message["content"] for message in path["messages"]] == [first.content]


def test_sessions_are_listed_archived_and_deleted(run, fails, engine, imported):
    engine.knowledge("wiki")
    run("sessions", "archive", "lunch")
    listed = run("sessions", "--json").json
    assert [(row["name"], row["status"]) for row in listed] == [
        ("lunch", "archived"),
        ("wiki", "knowledge base"),
    ]
    assert "lunch is active" in run("sessions", "archive", imported.id[:8], "--undo").out
    assert "--yes" in fails("sessions", "delete", "lunch")
    assert "no session 'typo'" in fails("sessions", "delete", "lunch", "typo", "--yes")
    assert len(engine.sessions()) == 1
    run("sessions", "delete", "lunch", "wiki", "--yes")
    assert run("sessions", "list", "--json").json == []


def test_a_name_that_two_users_share_is_not_guessed(fails, engine):
    for user in "ann", "bo":
        engine.session("support", user=user)
    assert "use an id" in fails("sessions", "delete", "support", "--yes")


def test_deleting_an_owner_spares_the_others(run, fails, engine, chat):
    engine.session("theirs", owner="acme")
    run("token", "make", "acme")
    assert "nothing of an owner" in fails("sessions", "delete-owner", "acne", "--yes")
    assert "bases: 1; tokens: 1" in run("sessions", "delete-owner", "acme", "--yes").out
    assert engine.sessions(owner="acme") == run("token", "--json").json == []
    assert len(engine.sessions()) == 1


def test_memory_is_drawn_from_an_import_and_can_be_put_right(run, imported):
    def facts(*options):
        return [m for m in run("memory", "--json", *options).json if m["type"] == "fact"]

    [fact] = (m for m in facts() if "peanuts" in m["text"])
    assert fact["sources"] == [imported.nodes()[0].id]
    run("memory", "correct", fact["id"][:8], "I'm allergic to walnuts")
    run("memory", "add", "Answer in French", "--category", "preference")
    [added] = (m for m in facts() if "French" in m["text"])
    run("memory", "reject", added["id"])
    standing, every = json.dumps(facts()), json.dumps(facts("--all"))
    assert "walnuts" in standing and "French" not in standing and fact["id"] not in standing
    assert "French" in every and fact["id"] in every


def test_the_task_is_set_and_cleared(run, imported):
    run("memory", "task", "Plan the menu")
    assert "Plan the menu" in run("memory", "task").out
    assert "no task" in run("memory", "task", "--clear").out


def test_captures_hold_the_exact_requests_while_they_are_on(run, fails, model, chat):
    assert "no captures" in fails("captures", "show")
    run("captures", "on")
    run("chat", "-s", "chat", stdin="kept\n")
    run("captures", "off")
    run("chat", "-s", "chat", stdin="not kept\n")
    assert "Requests kept: 1" in run("captures").out
    assert (
        run("captures", "show", "--json").json["request"]["messages"] == model.requests[0].messages
    )
    assert "the current message" in run("captures", "show", 1).out
    assert "from 1 to 1" in fails("captures", "show", 2)


def test_outcomes_are_compared_by_policy(run, fails, answering):
    for policy, resolved in ("default", "true"), ("default", "no"), ("window", "1"):
        reply = answering.ask("Help", policy=policy)
        run("outcomes", "rate", reply.id[:8], f"resolved={resolved}")
    means = {row["policy"]: row["mean"] for row in run("outcomes", "--json").json}
    assert means == {"default": 0.5, "window": 1}
    assert "0.500" in run("outcomes").out
    assert "NAME=" in fails("outcomes", "rate", reply.id, "resolved")


def test_a_token_is_shown_once_and_can_be_revoked(run, fails, engine):
    secret = run("token", "make", "acme", "--budget", 900, "--knowledge", "wiki").out.strip()
    token = engine.tokens.find(secret)
    assert (token.owner, token.budget, token.knowledge) == ("acme", 900, ("wiki",))
    listed = run("token", "list").out
    assert token.id in listed and secret not in listed
    run("token", "revoke", token.id)
    assert engine.tokens.find(secret) is None
    assert "no token" in fails("token", "revoke", token.id)


def test_a_short_command_starts_no_download_and_its_vectors_follow(
    run, imported, embedder, open_engine, tmp_path, monkeypatch
):
    monkeypatch.setenv("MOORLINE_EMBEDDER", "local")
    with monkeypatch.context() as absent:
        absent.setattr("moorline.embed.minilm.user_cache_path", lambda _: tmp_path / "cache")
        for command in ["context", "Which plan?"], ["memory"], ["memory", "task"]:
            assert "not downloaded yet" in run(*command).err
        assert not (tmp_path / "cache").exists()
    assert "not downloaded" not in run("context", "--wait").err
    [chat] = open_engine(embedder=embedder).sessions()
    with chat.replica.read() as replica:
        assert not list(replica.awaiting_vectors())
