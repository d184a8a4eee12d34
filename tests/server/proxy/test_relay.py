import json
import socket

import httpx2
import openai
import pytest

from moorline.wire import Accumulator
from tests.prompts import small_talk
from tests.server.proxy.calls import chunks, eventually, post, stored
from tests.turn.clients.client import user
from tests.upstream import Reply, call

whole_or_streamed = pytest.mark.parametrize("stream", [False, True])


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


@pytest.mark.parametrize("budget", ["8000", "100"])
def test_images_and_unknown_fields_survive(server, upstream, budget):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    question = user([{"type": "text", "text": "Odd \ud83d?"}, image]) | {"x": {"y": 1}}
    answer = {"choices": [{"message": {"content": "A", "reasoning": "B"}}], "vendor": 2**70}
    upstream.script(Reply(body=answer, headers={"X-Request-Id": "r1", "Set-Cookie": "a=b"}))
    response = post(server, [*small_talk(9), question], {"X-Moorline-Budget": budget}, top_k=2**70)
    assert response.json() == answer
    assert response.headers["x-request-id"] == "r1" and "set-cookie" not in response.headers
    sent = upstream.requests[0].messages[-1]
    assert sent | {"content": sent["content"][-2:]} == question
    assert upstream.requests[0].body["top_k"] == 2**70
    assert stored(server)[-1].message["reasoning"] == "B"
    post(server, "Again")
    assert "cookie" not in upstream.requests[1].headers


def test_each_choice_is_a_fork_that_can_be_continued(server, upstream):
    choices = [{"index": n, "delta": {"content": "AB"[n]}, "finish_reason": "stop"} for n in (0, 1)]
    upstream.script(Reply(chunks=[{"choices": choices}, "data: [DONE]"]))
    post(server, "Pick", n=2, stream=True)
    post(server, [user("Pick"), {"role": "assistant", "content": "A"}, user("Why?")])
    question, first, second, follow_up, _ = stored(server)
    assert first.parent == second.parent == question.id and follow_up.parent == first.id


def test_a_stream_is_relayed_byte_for_byte(server, upstream):
    text = json.dumps(delta(content="a\u2028b"), ensure_ascii=False)
    lines = [": thinking", f"data:{text}", "event: ping\r\ndata: 7", "data: [DONE]"]
    upstream.script(Reply(chunks=lines))
    assert post(server, "Hi", stream=True).text == "".join(f"{line}\n\n" for line in lines)
    assert stored(server)[-1].content == "a\u2028b"
    assert "partial" not in stored(server)[-1].metadata


@whole_or_streamed
@pytest.mark.parametrize(("status", "body"), [(429, {"error": {"code": 1}}), (502, "<p>Down")])
def test_errors_keep_their_status_and_body(server, upstream, stream, status, body):
    upstream.script(Reply(status=status, body=body, headers={"Retry-After": "3"}))
    response = post(server, "Hi", stream=stream)
    assert (response.status_code, response.headers["retry-after"]) == (status, "3")
    assert response.text == (body if isinstance(body, str) else json.dumps(body))
    assert len(upstream.requests) == 1
    post(server, "Hi", stream=stream)
    assert len(server.engine.sessions()) == 1 and len(stored(server)) == 2


def test_an_upstream_that_is_down_is_named(start):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        server = start(upstream=f"http://127.0.0.1:{unused.getsockname()[1]}/v1", window=8000)
        response = post(server, "Hi")
    assert response.status_code == 502 and "cannot be reached" in response.text
    assert [node.content for node in stored(server)] == ["Hi"]


@pytest.mark.parametrize("fault", [{"hang_up": 3}, {"error": "Overloaded"}])
def test_a_stream_that_fails_raises_in_the_client_and_is_kept(sdk, server, upstream, fault):
    upstream.script(Reply("One two ", **fault))
    with pytest.raises(openai.APIError):
        list(sdk.chat.completions.create(model="mock", messages=[user("Hi")], stream=True))
    assert stored(server)[-1].content == "One two " and stored(server)[-1].metadata["partial"]


def test_hanging_up_cancels_the_call_and_keeps_the_partial_reply(sdk, server, upstream):
    upstream.script(Reply("One two three", stall=3))
    with sdk.chat.completions.create(model="mock", messages=[user("Hi")], stream=True) as stream:
        assert any(chunk.choices[0].delta.content == "two " for chunk in stream)
    assert upstream.disconnected.wait(20)
    eventually(lambda: len(stored(server)) == 2)
    assert stored(server)[-1].content == "One two " and stored(server)[-1].metadata["partial"]


def test_hanging_up_before_the_answer_cancels_too_and_frees_the_session(server, upstream):
    headers = {"X-Moorline-Session": "a", "X-Moorline-History": "new"}
    body = {"model": "mock", "messages": [user("Hi")]}
    post(server, "Warm up")
    upstream.script(Reply(wait=60))
    with pytest.raises(httpx2.ReadTimeout):
        server.http.post("/v1/chat/completions", json=body, headers=headers, timeout=1)
    assert upstream.disconnected.wait(20)
    post(server, "Hi", headers).raise_for_status()
    assert len(stored(server)) == 2


def test_ollama_is_assumed_small_and_asked_for_usage(server, upstream):
    upstream.pages["/api/ps"] = {"models": []}
    upstream.script(Reply(usage={"prompt_tokens": 1100}))
    response = post(server, [*small_talk(200, each=200), user("And the oven?")], stream=True)
    assert int(response.headers["x-moorline-tokens-after"]) < 4096 * 0.8
    assert upstream.requests[0].body["stream_options"] == {"include_usage": True}
    assert all(chunk["choices"] for chunk in chunks(response))
    assert stored(server)[-1].metadata["usage"] == {"prompt_tokens": 1100}


@whole_or_streamed
def test_placeholders_go_up_and_values_come_back(start, upstream, stream):
    def echo(request):
        said = request.messages[-1]["content"]
        return Reply(said, [call("dial", {"to": said})], {"reasoning_content": said})

    upstream.default, said = echo, "打13812345678吧 ["
    server = start(mask_upstream=True)
    response = post(server, said, stream=stream, user="13812345678")
    assert "13812345678" not in json.dumps(upstream.requests[0].body)
    folded = Accumulator()
    for chunk in chunks(response):
        folded.feed(chunk)
    message = folded.completions[0].message if stream else response.json()["choices"][0]["message"]
    assert message["content"] == message["reasoning_content"] == said
    assert json.loads(message["tool_calls"][0]["function"]["arguments"]) == {"to": said}
    assert stored(server)[-1].message == message


@pytest.mark.parametrize("ending", [[delta("stop")], ["data: [DONE]"], []])
def test_a_placeholder_split_at_every_character_is_restored(start, upstream, ending):
    def spell(request):
        letters = request.messages[-1]["content"] + " [ph"
        calls = [{"index": 0, "function": {"arguments": letter}} for letter in letters]
        pieces = [delta(content=c, tool_calls=[t]) for c, t in zip(letters, calls, strict=True)]
        return Reply(chunks=pieces + ending)

    upstream.default, folded = spell, Accumulator()
    for chunk in chunks(post(start(mask_upstream=True), "13812345678", stream=True)):
        folded.feed(chunk)
    message = folded.completions[0].message
    assert message["content"] == "13812345678 [ph"
    assert message["tool_calls"][0]["function"]["arguments"] == "13812345678 [ph"
