"""A client that sends only its new turns has no other copy of them."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import httpx2
import openai
import pytest

from moorline.store import database, probing
from moorline.store.database import Database
from tests.prompts import text
from tests.server.calls import refused
from tests.server.proxy.calls import eventually, post, stored
from tests.store.test_failures import files_limited_to
from tests.turn.clients.client import assistant, user
from tests.upstream import Reply, call

NEW = {"X-Moorline-Session": "chat", "X-Moorline-History": "new"}
whole_or_streamed = pytest.mark.parametrize("stream", [False, True])


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.2)
    monkeypatch.setattr(probing, "_WAIT_SECONDS", 0.2)


@contextmanager
def locked(db):
    with closing(Database(db)) as other, other.write() as connection:
        if not other.file:
            connection.exec_driver_sql("LOCK TABLE sessions, nodes, leases IN EXCLUSIVE MODE")
        yield


def said(server):
    return [node.content for node in stored(server) if node.role == "user"]


@pytest.mark.parametrize(
    ("db", "failure"),
    [("sqlite", locked), ("postgresql", locked), ("sqlite", lambda _: files_limited_to(1000))],
    indirect=["db"],
)
def test_a_store_that_cannot_be_written_is_a_503_and_health_tells(start, upstream, db, failure):
    server = start(db=db)
    post(server, "One", NEW)
    with failure(db):
        assert server.http.get("/health").status_code == 503
        assert refused(post(server, "Two", NEW)) == (503, "store")
    assert len(upstream.requests) == 1 and server.http.get("/health").is_success
    post(server, "Two", NEW | {"X-Stainless-Retry-Count": "1"})
    assert said(server) == ["One", "Two"]


def test_so_is_a_missing_key(start, upstream):
    post(start(key="the right key"), "One", NEW)
    server = start(key="another key")
    assert refused(post(server, "Two", NEW)) == (503, "store")
    assert "key is missing" in server.http.get("/health").text and len(upstream.requests) == 1


@whole_or_streamed
@pytest.mark.parametrize("headers", [NEW, {}])
def test_a_reply_that_is_not_stored_fails_unless_the_client_keeps_it(
    sdk, server, upstream, stream, headers
):
    def answer_while_locked(request):
        lock.__enter__()
        return "The answer"

    def ask():
        options = {"model": "mock", "messages": [user("Hi")], "extra_headers": headers}
        return list(sdk.chat.completions.create(**options, stream=stream))

    upstream.default, lock = answer_while_locked, locked(server.engine.settings.db)
    try:
        if headers:
            with pytest.raises(openai.APIError, match="reply could not be stored"):
                ask()
        else:
            assert ask()
    finally:
        lock.__exit__(None, None, None)


def test_a_message_past_the_window_is_refused_and_stays_out_of_later_prompts(start, upstream):
    server = start(window=400)
    post(server, "One", NEW)
    assert refused(post(server, "字 " * 900, NEW)) == (422, "window")
    post(server, "Two", NEW)
    assert "字" not in text(upstream.requests[-1]) and "One" in text(upstream.requests[-1])


def test_requests_whose_clients_hung_up_are_in_no_later_prompt(server, upstream):
    def give_up(number):
        body = {"model": "mock", "messages": [user(f"Abandoned {number}")]}
        with suppress(httpx2.ReadTimeout):
            server.http.post("/v1/chat/completions", json=body, headers=NEW, timeout=1)

    post(server, "One", NEW)
    upstream.default = lambda request: Reply(wait=60 * ("Abandoned" in text(request)))
    with ThreadPoolExecutor(30) as pool:
        list(pool.map(give_up, range(30)))
    eventually(upstream.disconnected.is_set)
    post(server, "Two", NEW).raise_for_status()
    assert [node.content for node in server.engine.session("chat").path()][::2] == ["One", "Two"]


@whole_or_streamed
@pytest.mark.parametrize(
    ("first", "again"),
    [
        ({"Idempotency-Key": "7"}, {"Idempotency-Key": "7"}),
        ({"X-Stainless-Retry-Count": "0"}, {"X-Stainless-Retry-Count": "1"}),
    ],
)
def test_a_retry_gets_the_stored_reply(sdk, server, upstream, stream, first, again):
    def pay(headers):
        options = {"model": "mock", "messages": [user("Pay invoice 7")]}
        if not stream:
            return sdk.chat.completions.create(**options, extra_headers=NEW | headers)
        with sdk.chat.completions.stream(**options, extra_headers=NEW | headers) as events:
            return events.get_final_completion()

    upstream.script(Reply("Paying.", [call("pay", {"invoice": 7})]))
    one, other = (pay(headers).choices[0] for headers in (first, again))
    assert other.message.content == "Paying." and other.finish_reason == one.finish_reason
    assert json.loads(other.message.tool_calls[0].function.arguments) == {"invoice": 7}
    assert said(server) == ["Pay invoice 7"] and len(upstream.requests) == 1


def test_a_key_holds_after_other_turns_and_in_another_process(start, upstream):
    one, other = start(), start()
    post(one, "Pay invoice 7", NEW | {"Idempotency-Key": "a"}), post(one, "Thanks", NEW)
    again = post(other, "Pay invoice 7", NEW | {"Idempotency-Key": "a"})
    assert again.headers["idempotent-replayed"] == "true"
    post(other, "Pay invoice 7", NEW | {"Idempotency-Key": "b", "X-Stainless-Retry-Count": "1"})
    assert said(one) == ["Pay invoice 7", "Thanks", "Pay invoice 7"]


def test_a_keyed_request_that_failed_is_in_the_prompt_once(server, upstream):
    upstream.script(Reply(status=500))
    post(server, "Pay 7", NEW | {"Idempotency-Key": "a"}), post(server, "Hello", NEW)
    post(server, "Pay 7", NEW | {"Idempotency-Key": "a"})
    assert text(upstream.requests[-1]).count("Pay 7") == 1


def test_every_choice_is_given_again(server, upstream):
    choices = [{"index": n, "message": assistant("AB"[n]), "finish_reason": "stop"} for n in (0, 1)]
    upstream.script(Reply(body={"choices": choices}))
    for _ in range(2):
        assert (
            post(server, "Pick", NEW | {"Idempotency-Key": "a"}, n=2).json()["choices"] == choices
        )


@pytest.mark.parametrize("name", ["{{CHAT_ID}}", "{{ chat.id }}", "${id}", "undefined", "None"])
def test_a_session_name_that_was_not_filled_in_is_refused(server, name):
    assert refused(post(server, "Hi", NEW | {"X-Moorline-Session": name})) == (400, "invalid")


def test_a_key_also_tells_an_unnamed_first_message_from_a_new_chat(server):
    for key in "aab":
        post(server, "Hi", {"Idempotency-Key": key})
    assert len(server.engine.sessions()) == 2


def test_the_same_words_again_are_a_new_turn_though_their_first_attempt_failed(server):
    post(server, "Continue", NEW), post(server, "Continue", NEW)
    with locked(server.engine.settings.db):
        assert post(server, "Continue", NEW).status_code == 503
    post(server, "Continue", NEW | {"X-Stainless-Retry-Count": "1"})
    assert said(server) == ["Continue"] * 3
