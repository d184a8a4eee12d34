import os
import signal
import subprocess
import sys

import pytest

from tests.upstream import Reply, Upstream


def said(request):
    return [message["content"] for message in request.messages]


def test_a_chat_is_stored_and_resumed(run, model, engine):
    model.script("Hello, Mei.", "Mei.")
    assert "Hello, Mei." in run("chat", "-s", "intro", stdin="I am Mei.\n\n").out
    shown = run("chat", "-s", "intro", stdin="/prompt\nWho am I?\n/trace\n/quit\nunsent\n").out
    assert said(model.requests[-1])[-3:] == ["I am Mei.", "Hello, Mei.", "Who am I?"]
    assert "── user\nI am Mei." in shown and "the current message" in shown
    assert len(engine.session("intro").nodes()) == 4


def choose_on_the_canvas(engine, endpoint):
    engine.upstream.save(endpoint.url, "mock", endpoint.key)


@pytest.mark.parametrize("flag", ["", "model", "upstream"])
def test_the_model_chosen_on_the_canvas_answers(run, open_engine, upstream, monkeypatch, flag):
    """`flag` is what the server was started with."""
    upstream.key = "the saved key"
    monkeypatch.setenv("OPENAI_API_KEY", "for another address")
    given = {"model": "old", "upstream": f"{upstream.url}/old"}
    choose_on_the_canvas(open_engine(**{flag: given[flag]} if flag else {}), upstream)
    assert "chosen on the canvas" in run("chat", stdin="Hi\n").err
    run("chat", "--model", "old", stdin="Hi\n")
    assert [request.body["model"] for request in upstream.requests] == ["mock", "old"]
    assert "offers mock" in run("doctor").out


def test_an_endpoint_named_since_outranks_the_canvas(run, open_engine, upstream, monkeypatch):
    with Upstream(key="the saved key") as saved:
        choose_on_the_canvas(open_engine(), saved)
        run("chat", "--upstream", upstream.url, stdin="Hi\n")
        monkeypatch.setenv("OPENAI_BASE_URL", upstream.url)
        run("chat", stdin="Hi\n")
        assert (len(saved.requests), len(upstream.requests)) == (0, 2)
    assert "the saved key" not in str([request.headers for request in upstream.requests])


def test_a_long_message_is_never_a_command(run, model):
    run("chat", stdin='"""\n/tmp is full.\nWhy?\n"""\n')
    assert model.requests[-1].messages[-1]["content"] == "/tmp is full.\nWhy?"


def test_leaving_at_once_leaves_no_session(run, model, engine):
    assert "/fork" in run("chat", stdin="/help\n").out
    assert engine.sessions() == []


def test_long_messages_paths_and_slashes_are_sent_as_text(run, model):
    run("chat", stdin='"""\none\r\n\n two\n"""\n/etc/hosts is empty\n//help\n')
    assert [said(r)[-1] for r in model.requests] == ["one\n\n two", "/etc/hosts is empty", "/help"]


def test_pinning_muting_and_resetting(run, model, engine):
    run("chat", "-s", "c", stdin="first\n/pin\nnonsense\n/mute\nthird\n/mute\n/reset\n")
    states = [node.state for node in engine.session("c").nodes() if node.role == "user"]
    assert states == ["pinned", "muted", "normal"]
    assert "nonsense" not in str(model.requests[-1].messages)


def test_forks_do_not_see_each_other(run, model, engine):
    model.script("A", "B", "C", "D", "E")
    run("chat", "-s", "c", stdin="start\nby train\n/fork\nby bus\n/retry\n")
    assert said(model.requests[2]) == said(model.requests[3]) == ["start", "A", "by bus"]
    by_train = engine.session("c").nodes()[3]
    shown = run("chat", "-s", "c", stdin=f"/fork {by_train.id[:6]}\n/history\ngo on\n").out
    assert said(model.requests[4])[-5:] == ["start", "A", "by train", "B", "go on"]
    assert "by bus" not in shown


def test_a_new_topic_leaves_the_old_one_behind(run, model):
    script = "How do I prune roses?\n/topic\nWhat is a monad?\n/topics\n"
    shown = run("chat", stdin=script).out
    assert "How do I prune roses?" not in said(model.requests[-1])
    assert "roses" in shown and "monad" in shown


def test_memory_is_listed(run, model):
    assert "allergic to peanuts" in run("chat", stdin="I'm allergic to peanuts.\n/memory\n").out


def test_hazards_and_citations_are_shown(run, model, engine):
    engine.knowledge("wiki").add_document("purging.md", "Old orders are purged every January.")
    model.script("Every January [1]. Run:\n```sql\nDROP TABLE orders;\n```")
    shown = run("chat", "--knowledge", "wiki", stdin="When are old orders purged?\n").out
    assert "[1] purging.md" in shown
    assert "DROP TABLE orders" in shown.split("Destructive")[1]


def test_an_unknown_base_or_command_is_refused(run, fails, model):
    assert "no knowledge base 'wiki'" in fails("chat", "--knowledge", "wiki")
    assert "no command /pni" in run("chat", stdin="/pni\n", status=1).err
    assert not model.requests


def test_a_failed_call_keeps_the_question_for_a_retry(run, model, engine):
    model.script(Reply(status=400, error="no such model"), "At last.")
    assert "/retry" in run("chat", "-s", "c", stdin="Hello?\n", status=1).err
    run("chat", "-s", "c", stdin="/retry\n")
    assert [node.content for node in engine.session("c").nodes()] == ["Hello?", "At last."]


def test_ctrl_c_on_a_terminal_keeps_the_partial_reply_and_the_chat(model, db, engine):
    model.script(Reply("Once upon a time", stall=3), "The end.")
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "moorline", "chat", "--db", db, "-s", "story"]
    environment = os.environ | {"MOORLINE_EMBEDDER": "none"}
    with subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE, env=environment) as chat:
        try:
            os.write(ours, b"Tell a story\n")
            shown = b""
            while b"upon" not in shown and (piece := chat.stdout.read1()):
                shown += piece
            chat.send_signal(signal.SIGINT)
            os.write(ours, b"/nonsense\nFinish it\n/quit\n")
            assert b"The end." in chat.communicate(timeout=30)[0]
        finally:
            chat.kill()
            os.close(ours)
            os.close(theirs)
    partial = engine.session("story").nodes()[1]
    assert (partial.content.strip(), partial.metadata["partial"]) == ("Once upon", True)
    assert chat.returncode == 0
