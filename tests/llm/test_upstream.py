"""Other tests trust the scripted server to refuse invalid requests, so it is tested too."""

import httpx2
import pytest

from tests.upstream import call, problems

SYSTEM, USER, ANSWER = ({"role": r, "content": "x"} for r in ("system", "user", "assistant"))


def calling(*ids):
    return {"role": "assistant", "content": None, "tool_calls": [call("f", id=id) for id in ids]}


def result(id):
    return {"role": "tool", "tool_call_id": id, "content": "x"}


def test_a_tool_loop_with_repeated_ids_is_valid():
    loop = [calling("a", "b"), result("b"), result("a"), calling("a", "a"), *[result("a")] * 2]
    assert problems([SYSTEM, USER, *loop, ANSWER, USER]) == []


@pytest.mark.parametrize(
    ("messages", "words"),
    [
        ([USER, calling("a"), result("a"), ANSWER, result("a")], "directly follow"),
        ([USER, calling("a", "b"), result("a"), USER], "not answered"),
        ([USER, calling("a")], "not answered"),
        ([USER, SYSTEM], "must come first"),
        ([USER, calling(), USER], "needs content"),
        ([SYSTEM], "no user message"),
        ([SYSTEM, ANSWER, USER], "must be the user's"),
        ([USER, USER], "two user"),
        ([USER, ANSWER, ANSWER], "two assistant"),
    ],
)
def test_invalid_orders_are_refused(upstream, messages, words):
    response = httpx2.post(f"{upstream.url}/chat/completions", json={"messages": messages})
    assert response.status_code == 400
    assert words in response.json()["error"]["message"]


def test_it_can_be_scripted_and_inspected_over_http(upstream):
    with httpx2.Client(base_url=upstream.url.removesuffix("/v1")) as http:
        http.post("/script", json=[{"text": "scripted"}])
        assert "scripted" in http.post("/v1/chat/completions", json={"messages": [USER]}).text
        assert http.get("/requests").json()[0]["body"] == {"messages": [USER]}
