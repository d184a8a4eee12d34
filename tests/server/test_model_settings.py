import json

import pytest

from tests.server.calls import Canvas, ok, refused
from tests.upstream import Upstream

KEY = "a-key-from-the-page"


@pytest.fixture
def other():
    with Upstream() as running:
        yield running


def save(server, **settings):
    return ok(server.http.put("/api/settings", json=settings))


def key_sent(server, upstream):
    Canvas(server.http).answer("Hello")
    return upstream.requests.pop().headers["authorization"].removeprefix("Bearer ")


def test_a_choice_reaches_every_process_and_its_key_no_database(start, other, tmp_path):
    unset = {"upstream": None, "model": None, "api_key": ""}
    here, there = start(**unset), start(**unset)
    assert not ok(here.http.get("/api/settings"))["ready"]
    saved = save(here, base_url=other.url, api_key=KEY)
    assert saved["ready"] and saved["has_key"] and KEY not in str(saved)
    assert key_sent(there, other) == key_sent(start(**unset), other) == KEY
    (holder,) = (file for file in tmp_path.glob("test.db*") if KEY.encode() in file.read_bytes())
    assert holder.name == "test.db.upstream.key" and holder.stat().st_mode & 0o077 == 0


def test_a_key_never_follows_to_another_address(server, upstream, other, tmp_path):
    assert not save(server, base_url=other.url, model="mock")["has_key"]
    assert key_sent(server, other) == "none"
    save(server, base_url=other.url, model="mock", api_key=KEY)
    save(server, base_url=other.url + "/", model="another")
    assert key_sent(server, other) == KEY

    ok(server.http.post("/api/settings/test", json={"base_url": upstream.url, "model": "mock"}))
    assert KEY not in str(upstream.requests)
    save(server, base_url=upstream.url, model="mock")
    assert key_sent(server, upstream) == "the-servers-own-key"
    assert not list(tmp_path.glob("*.upstream.key"))
    assert not save(server, base_url=upstream.url, model="mock", api_key="")["has_key"]


def test_later_flags_outrank_the_page(start, upstream, other):
    def started_with(**flags):
        settings = ok(start(**{"upstream": None, "model": None} | flags).http.get("/api/settings"))
        return settings["base_url"], settings["model"]

    save(start(upstream=None, model=None), base_url=other.url, model="chosen")
    assert started_with() == (other.url, "chosen")
    assert started_with(model="flagged") == (other.url, "flagged")
    assert started_with(upstream=upstream.url) == (upstream.url, None)


def test_the_connection_test_says_what_is_wrong(server, other):
    other.key = KEY

    def tried(**given):
        return ok(server.http.post("/api/settings/test", json={"base_url": other.url} | given))

    connected = {"ok": True, "message": "Connected.", "models": ["mock"]}
    assert tried(api_key=KEY) == connected | {"code": "", "arguments": {}}
    assert tried(api_key=KEY, model="mock")["ok"]
    failed = tried(api_key="a-mistyped-key", model="mock")
    assert not failed["ok"] and "API key" in failed["message"]
    assert failed["code"] == "api_key_refused" and "a-mistyped-key" not in str(failed)
    assert "itself" in tried(base_url=f"{server.url}/v1")["message"]


def test_unusable_settings_are_refused(server, other):
    for given in (
        {"base_url": "not an address"},
        {"base_url": f"{server.url}/v1"},
        {"base_url": other.url.replace("//", "//me:secret@")},
        {"base_url": other.url + "\ud83d"},
        {"base_url": other.url, "api_key": "密钥"},
    ):
        response = server.http.put(
            "/api/settings", content=json.dumps(given), headers={"Content-Type": "application/json"}
        )
        assert refused(response) == (422, "invalid")
