import http.client
import json

import httpx2
import pytest
from fastapi import HTTPException, Request

from moorline import limits
from moorline.server import canvas
from moorline.server.access import proxy_caller
from tests.server.calls import Canvas, bearer, events, ok, refused


@pytest.fixture
def stranger(server):
    with httpx2.Client(base_url=server.url, trust_env=False) as client:
        yield client


def token_for(server, owner, **defaults):
    return ok(server.http.post("/api/tokens", json={"owner": owner, **defaults}))


def test_every_api_route_needs_a_token(stranger):
    paths = ok(stranger.get("/openapi.json"))["paths"]
    routes = [(method, path) for path in paths if "/api/" in path for method in paths[path]]
    assert len(routes) > 40
    for method, path in routes:
        response = stranger.request(method, path, content=b"{", headers=bearer("sk-any-key"))
        assert refused(response) == (401, "unauthorized"), path


def test_the_link_signs_a_browser_in(server, stranger):
    assert "set-cookie" not in stranger.get("/?token=wrong").headers
    response = stranger.get("/", params={"token": server.token})
    assert (response.status_code, response.headers["location"]) == (303, "/")
    cookie = response.headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=strict" in cookie and "secure" not in cookie
    assert stranger.get("/api/sessions").is_success


def test_the_local_token_is_private_and_survives_restarts(start, tmp_path):
    first = start(token=None)
    first.stop()
    assert start(token=None).token == first.token
    assert (tmp_path / "test.db.token").stat().st_mode & 0o077 == 0


def test_owners_see_nothing_of_each_other(server, stranger):
    mine = Canvas(server.http)
    mine.add("Mine")
    stranger.headers.update(bearer(token_for(server, "bob", budget=123, project="help")["token"]))
    assert ok(stranger.get("/api/sessions"))["items"] == []
    assert ok(stranger.get("/api/search?q=Mine"))["items"] == []
    for method, path in [("GET", "/changes"), ("GET", "/export"), ("DELETE", "")]:
        assert refused(Canvas(stranger, mine.id).send(method, path)) == (404, "not_found")
    response = stranger.post(f"/api/import?filename=a.md&session={mine.id}", content=b"Hi")
    assert refused(response) == (404, "not_found")

    theirs = Canvas(stranger)
    assert (theirs.get()["project"], Canvas(stranger, user="ann").get()["project"]) == ("", "help")
    assert theirs.post("/context", text="Hi")["trace"]["budget"] == 123
    settings = ok(stranger.get("/api/settings"))
    assert (settings["editable"], settings["base_url"]) == (False, None)
    for method, path in [("PUT", "settings"), ("POST", "settings/test"), ("GET", "tokens")]:
        assert refused(stranger.request(method, f"/api/{path}", json={})) == (403, "forbidden")
    assert refused(stranger.post("/api/tokens", json={"owner": "local"})) == (403, "forbidden")


def test_only_a_token_made_for_it_administers(server):
    plain, admin = (bearer(token_for(server, "local", admin=flag)["token"]) for flag in (0, 1))
    for method, path in [
        *(("PUT", "settings"), ("POST", "settings/test")),
        *(("GET", "tokens"), ("POST", "tokens"), ("DELETE", "tokens/0123456789ab")),
    ]:
        response = server.http.request(method, f"/api/{path}", json={}, headers=plain)
        assert refused(response) == (403, "forbidden")
    assert ok(server.http.get("/api/settings", headers=plain))["base_url"] is None
    assert ok(server.http.post("/api/tokens", json={"owner": "bob"}, headers=admin))["token"]


@pytest.mark.parametrize("personal", [False, True])
def test_a_tokens_project_pools_only_one_persons_sessions(server, stranger, personal):
    token = token_for(server, "local", project="home", personal=personal)["token"]
    stranger.headers.update(bearer(token))
    one, other = (Canvas(stranger, project="home") for _ in range(2))
    one.add("I live at 12 Elm Road.")
    prompt = other.post("/context", text="Do I live on Elm Road?")
    assert ("12 Elm Road" in str(prompt["messages"])) == personal


def test_a_token_is_stored_hashed_and_revoked_everywhere(start, tmp_path):
    here, there = start(), start()
    made = token_for(here, "bob")
    secret = made.pop("token")
    assert ok(there.http.get("/api/tokens"))["items"] == [made]
    assert not any(secret.encode() in file.read_bytes() for file in tmp_path.glob("test.db*"))
    with events(there.http, "/api/events", headers=bearer(secret)) as feed:
        assert next(feed) == {"type": "ready"}
        ok(here.http.delete(f"/api/tokens/{made['id']}"))
        assert list(feed) == []
    assert there.http.get("/api/sessions", headers=bearer(secret)).status_code == 401
    assert here.http.delete(f"/api/tokens/{made['id']}").status_code == 404


def test_whose_key_goes_upstream(start):
    server = start(allowed_hosts="chat.example.com")
    state = server.server.state

    def calling(key=None, peer="127.0.0.1", **headers):
        headers = {"host": "localhost"} | (bearer(key) if key else {}) | headers
        raw = [(name.lower().replace("_", "-").encode(), v.encode()) for name, v in headers.items()]
        caller = proxy_caller(Request({"type": "http", "headers": raw, "client": (peer, 1)}), state)
        return caller.owner, caller.credential, caller.endpoint(state.engine.upstream.current()).key

    bob = token_for(server, "bob")["token"]
    assert calling(bob, peer="192.0.2.1") == ("bob", "", "the-servers-own-key")
    assert calling(server.token) == ("local", "", "the-servers-own-key")
    others = [calling(key) for key in ("sk-one", "sk-two", None)]
    assert [(owner, key) for owner, _, key in others] == [
        ("local", key) for key in ("sk-one", "sk-two", "")
    ]
    assert len({credential for _, credential, _ in others} - {""}) == 3
    assert calling("sk-one", peer="::1") == others[0]
    for indirect in (
        {"peer": "192.0.2.1"},
        {"x_forwarded_for": "127.0.0.1"},
        {"forwarded": "for=192.0.2.1"},
        {"host": "chat.example.com"},
        {"key": bob + "x"},
    ):
        with pytest.raises(HTTPException, match="401"):
            calling(**{"key": "sk-one"} | indirect)


def test_host_and_origin_are_checked(start):
    server = start(allowed_hosts="Chat.example.com, https://other.example.com")
    for headers, status in [
        ({"Host": "rebound.example.com"}, 403),
        ({"Host": "localhost.example.com"}, 403),
        ({"Origin": "https://elsewhere.example.com"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": server.url}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "chat.example.com", "Origin": "https://chat.example.com"}, 200),
        ({"Origin": "https://other.example.com"}, 200),
    ]:
        assert server.http.get("/api/sessions", headers=headers).status_code == status, headers


def test_the_rate_limit_is_for_each_caller(start):
    server = start(rate_limit=5)
    *_, last = (server.http.get("/api/sessions") for _ in range(5))
    assert refused(last) == (429, "limit") and 0 < int(last.headers["retry-after"]) <= 61
    assert server.http.get("/health", headers=bearer("another")).is_success


@pytest.mark.parametrize(
    ("path", "limit"),
    [("/api/sessions", limits.REQUEST_BYTES), ("/api/import?filename=a", limits.UPLOAD_BYTES)],
)
def test_an_oversized_body_is_refused_unread(server, path, limit):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=10)
    connection.request("POST", path, headers=bearer(server.token) | {"Content-Length": limit + 1})
    response = connection.getresponse()
    assert (response.status, json.load(response)["error"]["type"]) == (413, "limit")
    connection.close()


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(server, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_BYTES", 1000)
    response = server.http.post("/api/sessions", content=iter([b" " * 600] * 2))
    assert refused(response) == (413, "limit")


def test_the_page_is_public_and_confined(stranger, tmp_path, monkeypatch):
    monkeypatch.setattr(canvas, "PAGE", page := tmp_path / "page")
    assert "npm" in stranger.get("/").text
    (page / "assets").mkdir(parents=True)
    (page / "index.html").write_text("<!doctype html>")
    (page / "assets" / "app.js").write_text("")
    assert "default-src 'self'" in stranger.get("/").headers["content-security-policy"]
    assert "immutable" in stranger.get("/assets/app.js").headers["cache-control"]
    assert stranger.get("/assets/missing.js").status_code == 404
