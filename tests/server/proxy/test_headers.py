import pytest

from tests.prompts import small_talk, text
from tests.server.conftest import SERVER_KEY
from tests.server.proxy.calls import post
from tests.turn.clients.client import user

REFUNDS = "Refunds for damaged parcels are paid within nineteen days."
ABOUT_REFUNDS = "When are refunds for damaged parcels paid?"


def test_the_response_gives_the_session_the_sizes_and_the_trace(server, upstream):
    headers = {"X-Moorline-Session": "客服 1".encode(), "X-Moorline-Budget": "200"}
    found = post(server, [*small_talk(30), user("And jazz?")], headers, stream=True).headers
    session = server.engine.session("客服 1")
    assert found["x-moorline-session-id"] == session.id
    assert int(found["x-moorline-tokens-after"]) < 220 < int(found["x-moorline-tokens-before"])
    trace = server.http.get(found["x-moorline-trace"]).json()
    assert trace["messages"] == upstream.requests[0].messages
    assert trace["trace"]["tokens"] == int(found["x-moorline-tokens-after"])
    stranger = {"Authorization": "Bearer other"}
    assert server.http.get(found["x-moorline-trace"], headers=stranger).status_code == 401
    again = post(server, "Hi", {"X-Moorline-Session": found["x-moorline-session"]})
    assert again.headers["x-moorline-session-id"] == session.id


def test_a_generated_name_can_be_sent_back(server, upstream):
    name = post(server, "One").headers["x-moorline-session"]
    post(server, "Two", {"X-Moorline-Session": name, "X-Moorline-History": "new"})
    assert [message["content"] for message in upstream.requests[1].messages][::2] == ["One", "Two"]


def test_open_webui(server, upstream):
    headers = {"X-OpenWebUI-Chat-Id": "c1", "X-OpenWebUI-User-Id": "u1"}
    post(server, "Hi", headers | {"X-OpenWebUI-User-Email": "a@example.com", "X-Moorline-Task": ""})
    aside = post(server, "Name it", headers | {"X-Moorline-Task": "title_generation"})
    assert aside.headers["x-moorline-side-call"] == "true"
    assert len(server.engine.session("c1", user="u1").nodes()) == 2
    assert not any(name.startswith("x-") for name in upstream.requests[0].headers)
    signed = {"X-OpenWebUI-Chat-Id": "c1", "X-OpenWebUI-User-Jwt": "e30.eyJzdWIiOiJ1MSJ9.x"}
    found = post(server, "Hi", signed).headers["x-moorline-session-id"]
    assert found == server.engine.session("c1", user="u1").id


def test_each_key_pays_for_itself_and_keeps_to_itself(server, upstream):
    headers = {"X-Moorline-Session": "s", "X-Moorline-History": "new", "OpenAI-Project": "p"}
    for key in (server.token, "own", ""):
        post(server, f"From {len(key)}", headers | {"Authorization": f"Bearer {key}".strip()})
    sent = [request.headers.get("authorization") for request in upstream.requests]
    assert sent == [f"Bearer {SERVER_KEY}", "Bearer own", None]
    assert ["openai-project" in r.headers for r in upstream.requests] == [False, True, True]
    assert all(len(request.messages) == 1 for request in upstream.requests)


def test_end_users_share_a_knowledge_base_and_nothing_else(server, upstream):
    server.engine.knowledge("help").add_document("help.md", REFUNDS)
    headers = {"X-Moorline-Knowledge": "help", "X-Moorline-Project": "shop"}
    post(server, "My damaged parcels were sent to Elm Road.", headers, user="ann")
    post(server, ABOUT_REFUNDS, headers, user="bob")
    post(server, "Where were my damaged parcels sent?", headers, user="ann")
    _, bob, ann = map(text, upstream.requests)
    assert REFUNDS in bob and "Elm Road" not in bob and "Elm Road" in ann
    other_key = post(server, ABOUT_REFUNDS, headers | {"Authorization": "Bearer own"})
    assert other_key.status_code == 404 and "need a Moorline token" in other_key.text
    assert len(upstream.requests) == 3


def test_a_token_brings_its_defaults(server, upstream):
    server.engine.knowledge("help", owner="shop").add_document("help.md", REFUNDS)
    token, _ = server.engine.tokens.make("shop", budget=200, knowledge=("help",))
    messages = [*small_talk(30), user(ABOUT_REFUNDS)]
    response = post(server, messages, {"Authorization": f"Bearer {token}"})
    assert REFUNDS in text(upstream.requests[0])
    assert int(response.headers["x-moorline-tokens-after"]) < 220


@pytest.mark.parametrize("who", ["x" * 300, "a\0b", "\ud83d", 7])
def test_any_end_user_that_an_upstream_takes_will_do(server, who):
    assert "x-moorline-trace" in post(server, "Hi", user=who).headers


def test_a_fallback_says_why(start, upstream):
    response = post(start(window=100), "字 " * 500)
    assert "window is 100 tokens" in response.headers["x-moorline-fallback"]
    assert upstream.requests[0].messages == [user("字 " * 500)]


@pytest.mark.parametrize(
    ("content", "headers", "cause"),
    [
        ("{", {}, "not JSON"),
        ("[" * 100_000, {}, "not JSON"),
        ("[]", {}, "object"),
        ('{"messages": "Hi"}', {}, "`messages`"),
        ('{"messages": []}', {"X-Moorline-Budget": "-1"}, "X-Moorline-Budget"),
        ('{"messages": []}', {"X-Moorline-History": "some"}, "X-Moorline-History"),
        ('{"messages": []}', {}, "no user message"),
    ],
    ids=range(7),
)
def test_bad_requests_name_their_cause(server, content, headers, cause):
    response = server.http.post("/v1/chat/completions", content=content, headers=headers)
    assert response.status_code == 400 and cause in response.json()["error"]["message"]


def test_a_template_that_was_not_filled_in_names_nothing(server):
    unfilled = {"X-Moorline-Session": "{{CHAT_ID}}", "X-OpenWebUI-User-Id": "{{USER_ID}}"}
    headers = unfilled | {"X-Moorline-Task": "{{TASK}}", "X-OpenWebUI-Chat-Id": "c1"}
    found = post(server, "Hi", headers, user="ann").headers["x-moorline-session-id"]
    assert found == server.engine.session("c1", user="ann").id


@pytest.mark.parametrize("user", [{}, {"X-OpenWebUI-User-Id": "{{USER_ID}}"}])
@pytest.mark.parametrize("personal", [False, True])
def test_a_tokens_project_needs_an_end_user_or_one_holder(server, upstream, user, personal):
    token, _ = server.engine.tokens.make("family", project="home", personal=personal)
    headers = user | {"Authorization": f"Bearer {token}"}
    post(server, "I live at 12 Elm Road.", headers | {"X-Moorline-Session": "a"})
    response = post(server, "Do I live on Elm Road?", headers | {"X-Moorline-Session": "b"})
    assert ("12 Elm Road" in text(upstream.requests[-1])) == personal
    assert ("no end user" in response.headers.get("x-moorline-notes", "")) != personal


def test_a_password_in_the_upstreams_address_is_spent_for_tokens_only(start, upstream):
    server = start(upstream=upstream.url.replace("//", "//me:password@"))
    post(server, "Hi"), post(server, "Hi", {"Authorization": "Bearer own"})
    sent = [request.headers["authorization"] for request in upstream.requests]
    assert sent == ["Basic bWU6cGFzc3dvcmQ=", "Bearer own"]


@pytest.mark.parametrize("path", ["/v1/responses", "/chat/completions"])
def test_other_routes_say_what_is_served(server, path):
    response = server.http.post(path, json={})
    assert response.status_code == 404 and "/v1/chat/completions" in response.text
