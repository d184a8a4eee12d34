"""Sessions, nodes, links, topics, memory and search, as the page uses them."""

import pytest

from tests.server.calls import Canvas, events, ok, refused
from tests.upstream import call


@pytest.fixture
def chat(server):
    return Canvas(server.http)


def ids(page):
    return [item["id"] for item in page["items"]]


def test_sessions_are_paged_newest_first_and_filtered(server):
    made = [Canvas(server.http, project="odd" if n % 2 else "") for n in range(5)]
    made[0].patch(archived=True)
    seen, params = [], {"limit": 2}
    while params.get("cursor", True):
        page = ok(server.http.get("/api/sessions", params=params))
        seen, params["cursor"] = seen + ids(page), page["next"]
    assert seen == [chat.id for chat in reversed(made)]
    assert ids(ok(server.http.get("/api/sessions?project=odd"))) == [made[3].id, made[1].id]
    assert ids(ok(server.http.get("/api/sessions?archived=true"))) == [made[0].id]


def test_a_session_is_titled_by_its_opening_until_renamed(chat):
    chat.add("我只要省内的套餐")
    assert chat.get()["title"] == "我只要省内的套餐"
    assert chat.patch(title="套餐")["title"] == "套餐"
    chat.delete()
    assert refused(chat.send("GET")) == (404, "not_found")


def test_nodes_are_paged_and_briefs_leave_defaults_out(server, chat):
    first = chat.add("x" * 300)
    session = server.engine.open(chat.id)
    session.add("assistant", tool_calls=[call("weather", {"city": "Oslo"})])
    page = chat.get("/nodes", limit=1)
    assert page["items"][0].keys() == {
        *("id", "seq", "kind", "role", "preview", "tokens", "at", "version")
    }
    assert len(page["items"][0]["preview"]) == 200
    last = chat.get("/nodes", limit=1, cursor=page["next"])
    assert (last["items"][0]["preview"], last["next"]) == ('weather({"city": "Oslo"})', None)
    assert chat.post("/nodes/read", ids=["unknown", first["id"]]) == {"items": [first]}


def test_a_stale_edit_is_a_conflict(chat):
    path = f"/nodes/{chat.add('First')['id']}"
    assert chat.patch(path, version=1, content="Second")["version"] == 2
    assert refused(chat.send("PATCH", path, {"version": 1, "content": "Third"})) == (
        409,
        "conflict",
    )
    assert refused(chat.send("PATCH", path, {"contents": "Third"})) == (422, "invalid")
    assert chat.get(path)["content"] == "Second"


def test_arranging_changes_only_what_is_named(chat):
    node = chat.add("A note", kind="note", position=[1, 2])["id"]
    chat.patch("/nodes", items=[{"id": node, "state": "pinned"}])
    assert chat.get(f"/nodes/{node}")["position"] == [1, 2]
    chat.patch("/nodes", items=[{"id": node, "position": None}])
    found = chat.get(f"/nodes/{node}")
    assert "position" not in found and found["state"] == "pinned"


def test_a_deletion_can_be_undone_from_what_it_returned(chat):
    question = chat.add("Which database?")["id"]
    links = [{"target": question, "relation": "related"}]
    note = chat.add("Use Postgres", kind="decision", tags=["db"], position=[5, 6], links=links)
    path, edges = f"/nodes/{note['id']}", chat.get("/edges")["items"]
    removed = chat.delete(path)
    assert removed == {"node": note, "edges": edges}
    assert chat.get(path)["content"] == "" and chat.get("/edges")["items"] == []
    assert chat.post(f"{path}/restore", **removed) == note | {"version": 3}
    assert chat.get("/edges")["items"] == edges
    chat.delete("/edges", **edges[0])
    assert chat.get("/edges")["items"] == []
    assert chat.post("/edges", **edges[0]) == edges[0]


@pytest.mark.parametrize("text", ["half \ud83d an emoji", "a \0 byte"])
def test_awkward_text_comes_back_verbatim(chat, text):
    node = chat.add(text, title=text, tags=[text], metadata={text: [10**30, float("nan")]})
    found = chat.get(f"/nodes/{node['id']}")
    assert found["content"] == found["title"] == found["tags"][0] == text
    assert found["metadata"] == {text: [10**30, None]}
    assert chat.patch(title=text)["title"] == text
    assert chat.get("/changes")["nodes"][0]["preview"] == text
    assert chat.post("/memories", type="fact", text=text)["text"] == text
    assert chat.answer(text)["role"] == "assistant"
    for format in ("moorline", "canvas", "markdown", "openai"):
        assert chat.send("GET", "/export", format=format).is_success
    for path, body in [("", {"project": text}), (f"/nodes/{node['id']}", {text: 1})]:
        assert refused(chat.send("PATCH", path, body)) == (422, "invalid")


def test_changes_hold_only_what_is_new(chat):
    kept, moved, gone = (chat.add(text)["id"] for text in ("Kept", "Moved", "Gone"))
    whole = chat.get("/changes")
    assert [node["id"] for node in whole["nodes"]] == [kept, moved, gone]
    chat.patch("/nodes", items=[{"id": moved, "position": [1, 1]}])
    chat.delete(f"/nodes/{gone}")
    chat.post("/memories", type="task", text="Tidy up")
    later = chat.get("/changes", since=whole["session"]["version"])
    assert [node["id"] for node in later["nodes"]] == [moved, gone]
    assert later["nodes"][1]["deleted"]
    assert chat.get("/changes", since=later["session"]["version"])["nodes"] == []


@pytest.mark.parametrize("db", ["sqlite", "postgresql"], indirect=True)
def test_the_feed_crosses_processes_but_not_owners(start, db):
    here, there = start(db=db), start(db=db)
    with events(here.http, "/api/events") as feed:
        assert next(feed) == {"type": "ready"}
        there.engine.session("private", owner="bob").add("user", "Hello")
        chat = Canvas(there.http)
        assert next(feed) == {"type": "session", "id": chat.id, "version": 1}
        chat.add("Hello")
        assert next(feed) == {"type": "session", "id": chat.id, "version": 2}
        chat.delete()
        assert next(feed) == {"type": "deleted", "id": chat.id}
        here.server.should_exit = True
        assert list(feed) == []


def test_topics_are_opened_and_named(chat):
    first = chat.add("Planning a trip to Lisbon")["id"]
    assert ok(chat.send("PUT", "/next-topic", {}))["next_topic"] == {"after": first, "topic": None}
    assert chat.delete("/next-topic")["next_topic"] is None
    ok(chat.send("PUT", "/next-topic", {}))
    second, third = chat.add("Baking sourdough bread")["id"], chat.add("More flour")["id"]
    topics = chat.get("/topics")
    assert ids(topics) == [first, second]
    assert chat.patch(f"/topics/{second}", label="Bread")["label"] == "Bread"
    assert chat.patch(f"/topics/{second}", label="") == topics["items"][1]
    assert refused(chat.send("PATCH", f"/topics/{third}", {"label": "No"})) == (404, "not_found")


def test_memory_is_corrected_with_its_history_kept(server, chat):
    said = chat.add("My budget is $200.")
    server.engine.wait()
    fact = next(m for m in chat.get("/memories")["items"] if m["type"] == "fact")
    assert fact["sources"] == [said["id"]]
    path, edit = f"/memories/{fact['id']}", {"version": fact["version"], "text": "At most 300."}
    corrected = chat.patch(path, **edit)
    assert refused(chat.send("PATCH", path, edit)) == (409, "conflict")
    history = {memory["id"]: memory for memory in chat.get("/memories")["items"]}
    assert history[fact["id"]]["superseded_by"] == corrected["id"]

    path = f"/memories/{corrected['id']}"
    assert chat.patch(path, status="rejected")["status"] == "rejected"
    revived = chat.patch(path, status="active")
    assert (revived["text"], revived["status"]) == ("At most 300.", "active")
    chat.delete(f"/memories/{revived['id']}")
    assert revived["id"] not in ids(chat.get("/memories"))
    assert refused(chat.send("DELETE", f"/memories/{said['id']}")) == (404, "not_found")


def test_search_finds_substrings_words_and_sealed_values(server, chat):
    other = Canvas(server.http)
    deploy = chat.add("明天部署到 PostgreSQL，电话13812345678")["id"]
    quoted = other.add('She said "Éclairs"\nwere running late', state="muted")["id"]
    server.engine.session("private", owner="bob").add("user", "部署")

    def found(text):
        hits = ok(server.http.get("/api/search", params={"q": text}))["items"]
        return [(hit["session"], hit["node"]) for hit in hits]

    assert found("部署") == found("postgr") == found("13812345678") == [(chat.id, deploy)]
    assert found('"éclairs"\nw') == found("late runs") == [(other.id, quoted)]
    assert found("zzzqqq") == found("role") == []
    assert "部署" in chat.get("/search", q="部署")["items"][0]["snippet"]
    assert other.get("/search", q="部署")["items"] == []


def test_a_body_that_is_not_json_is_told_so(server):
    unlabelled = server.http.post("/api/sessions", content="{}")
    assert "Content-Type: application/json" in unlabelled.text
    broken = server.http.post(
        "/api/sessions", content="{", headers={"Content-Type": "application/json"}
    )
    assert "not JSON" in broken.text and "character 1" in broken.text
