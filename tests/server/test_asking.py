import threading

import pytest

from tests.server.calls import Canvas, ok, refused
from tests.upstream import Reply

HALTING = Reply("one two three four", stall=3)


@pytest.fixture
def chat(server):
    return Canvas(server.http)


def heard(stream, text):
    """Read deltas until they make `text`."""
    so_far = ""
    while so_far != text:
        so_far += next(stream)["text"]


def test_an_answer_streams_and_is_stored_under_its_question(chat, upstream):
    upstream.script("选省内套餐 A。")
    generation = chat.post("/ask", text="推荐一个套餐")
    text, last = chat.outcome(generation)
    reply = chat.get(f"/nodes/{last['node']}")
    assert text == reply["content"] == "选省内套餐 A。"
    assert reply["parent"] == generation["question"]
    assert chat.outcome(generation) == (text, last)
    assert upstream.requests[0].headers["authorization"] == "Bearer the-servers-own-key"


def test_the_preview_and_the_stored_prompt_are_what_was_sent(server, upstream):
    upstream.pages["/v1/models"]["data"][0]["max_model_len"] = 1500
    chat = Canvas(server.http)
    for number in range(40):
        chat.add(f"Question {number} is about harbour number {number} and its tides.")
        chat.add(f"Harbour {number} has a tide of {number} metres.", role="assistant")
    note = chat.add("Boats must be back by dusk.", kind="note")
    draft = {"text": "What is the tide of harbour 3?", "links": [note["id"]]}
    preview = chat.post("/context", **draft)
    assert preview["trace"]["budget"] < 1500 and not upstream.requests
    assert chat.post(f"/context/why/{note['id']}", **draft)["layer"] == "linked"

    reply = chat.answer(**draft)
    prompt = chat.get(f"/nodes/{reply['id']}/prompt")
    assert preview["messages"] == upstream.requests[0].messages == prompt["messages"]
    assert prompt["exact"]
    chat.delete(f"/nodes/{note['id']}")
    prompt = chat.get(f"/nodes/{reply['id']}/prompt")
    assert not prompt["exact"] and "dusk" not in str(prompt)


def test_an_empty_draft_in_an_empty_session_has_a_preview(chat):
    assert chat.post("/context")["drift"] is None
    assert refused(chat.send("POST", "/ask", {"text": " "})) == (422, "invalid")


def test_leaving_does_not_stop_an_answer_but_stop_does(chat, upstream):
    upstream.script(HALTING)
    generation = chat.post("/ask", text="Count")
    with chat.follow(generation) as stream:
        heard(stream, "one two ")
    assert chat.get("/changes")["generations"] == [generation | {"text": "one two "}]

    with chat.follow(generation) as stream:
        heard(stream, "one two ")
        chat.post(f"/generations/{generation['id']}/stop")
        (last,) = stream
    reply = chat.get(f"/nodes/{last['node']}")
    assert (reply["content"], reply["partial"]) == ("one two ", True)
    assert chat.get("/changes")["generations"] == []
    assert upstream.disconnected.wait(10)


def test_stopping_before_the_model_responds_frees_the_session(chat, upstream):
    arrived = threading.Event()
    upstream.default = lambda _: arrived.set() or Reply(wait=60)
    generation = chat.post("/ask", text="Slow")
    assert arrived.wait(10)
    chat.post(f"/generations/{generation['id']}/stop")
    assert chat.outcome(generation) == ("", {"type": "done", "node": None})
    upstream.script("Quick")
    assert chat.answer("Next")["content"] == "Quick"


@pytest.mark.parametrize("db", ["sqlite", "postgresql"], indirect=True)
def test_another_process_sees_stops_and_replays_an_answer(start, upstream, db):
    here = Canvas(start(db=db).http)
    there = Canvas(start(db=db).http, here.id)
    upstream.script(HALTING)
    generation = here.post("/ask", text="Count")
    with here.follow(generation) as stream:
        heard(stream, "one two ")
    assert there.get("/changes")["generations"] == [generation]
    there.post(f"/generations/{generation['id']}/stop")
    assert there.outcome(generation) == here.outcome(generation)
    assert there.outcome(generation)[0] == "one two "


def test_shutdown_stores_what_has_arrived(start, upstream):
    server = start()
    chat = Canvas(server.http)
    upstream.script(HALTING)
    generation = chat.post("/ask", text="Count")
    with chat.follow(generation) as stream:
        heard(stream, "one two ")
    server.stop()
    assert Canvas(start().http, chat.id).outcome(generation)[0] == "one two "


def test_deleting_the_session_ends_its_answer(chat, upstream):
    upstream.script(HALTING)
    with chat.follow(chat.post("/ask", text="Count")) as stream:
        heard(stream, "one two ")
        chat.delete()
        assert next(stream)["type"] == "error"
    assert upstream.disconnected.wait(10)


def test_a_deleted_answer_is_not_replayed(chat):
    generation = chat.post("/ask", text="Hello")
    _, last = chat.outcome(generation)
    chat.delete(f"/nodes/{last['node']}")
    assert chat.outcome(generation)[0] == ""


def test_a_failure_keeps_the_question_and_regenerating_forks(chat, upstream):
    upstream.script(Reply(status=400, error="No."), "First", "Second")
    failed = chat.post("/ask", text="Hello")
    _, last = chat.outcome(failed)
    assert last["type"] == "error" and "No." in last["message"]
    assert (last["code"], last["arguments"]["status"]) == ("model_rejected_request", 400)

    _, first = chat.outcome(chat.post(f"/nodes/{failed['question']}/regenerate"))
    chat.outcome(ok(chat.send("POST", f"/nodes/{first['node']}/regenerate")))
    _, *replies = chat.get("/nodes")["items"]
    assert [(reply["preview"], reply["parent"]) for reply in replies] == [
        ("First", failed["question"]),
        ("Second", failed["question"]),
    ]
    assert upstream.requests[-1].messages == [{"role": "user", "content": "Hello"}]


def test_with_no_model_nothing_is_stored_but_previews_work(start):
    chat = Canvas(start(upstream=None, model=None, api_key="").http)
    assert refused(chat.send("POST", "/ask", {"text": "Hello"})) == (502, "model")
    assert chat.get("/nodes")["items"] == []
    assert chat.post("/context", text="Hello")["messages"][0]["content"] == "Hello"


def test_a_generation_belongs_to_its_session(server, chat):
    generation = chat.post("/ask", text="Hello")
    path = f"/generations/{generation['id']}/events"
    assert refused(Canvas(server.http).send("GET", path)) == (404, "not_found")
    assert refused(chat.send("GET", "/generations/nonsense/events")) == (404, "not_found")
