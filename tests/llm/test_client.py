import logging
import socket
import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from moorline.errors import ModelError
from moorline.llm import Model
from tests.upstream import DEFAULT_TEXT, Reply, call, vector

HI = [{"role": "user", "content": "Hi"}]
KEY = "sk-test-0123456789abcdef"


@pytest.fixture
def model(upstream):
    model = Model("mock", upstream.url, retries=0)
    yield model
    model.close()


def streamed(model, messages):
    stream = model.stream(messages)
    list(stream)
    return stream.completion


both_ways = pytest.mark.parametrize("ask", [Model.complete, streamed])


@both_ways
def test_a_reply_keeps_calls_reasoning_and_usage(upstream, model, ask):
    calls = [call("weather", {"city": "北京"}), call("time", id="call_2")]
    reply = Reply("One moment", calls, {"reasoning_content": "hm"}, usage={"prompt_tokens": 7})
    upstream.script(reply)
    completion = ask(model, HI)
    assert completion.message == reply.message()
    assert (completion.usage, completion.model) == ({"prompt_tokens": 7}, "mock")
    assert completion.finish_reason == "tool_calls"


def test_messages_and_parameters_are_sent_as_given(upstream, model):
    model.complete([{"role": "user", "content": "a\0\ud800好", "x": 1}], top_k=3, tools=None)
    sent = [{"role": "user", "content": "a\0?好", "x": 1}]
    assert upstream.requests[0].body == {"model": "mock", "messages": sent, "top_k": 3}
    assert upstream.requests[0].headers["content-type"] == "application/json"


def test_the_environment_gives_address_and_key_unless_the_key_is_blank(upstream, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", upstream.url + "/")
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    Model("mock").complete(HI)
    Model("mock", api_key="").complete(HI)
    assert [KEY in r.headers["authorization"] for r in upstream.requests] == [True, False]


@both_ways
def test_retries_happen_in_one_layer(upstream, ask):
    upstream.default = Reply(status=503, headers={"retry-after-ms": "1"})
    with pytest.raises(ModelError, match="503"):
        ask(Model("mock", upstream.url), HI)
    assert len(upstream.requests) == 3


def test_retry_after_decides_whether_to_wait(upstream):
    model = Model("mock", upstream.url)
    upstream.script(Reply(status=429, headers={"Retry-After": "0.01"}), "second try")
    assert model.complete(HI).message["content"] == "second try"
    upstream.script(Reply(status=429, headers={"Retry-After": "3600"}))
    with pytest.raises(ModelError, match="rate"):
        model.complete(HI)


@both_ways
@pytest.mark.parametrize(
    ("reply", "words", "status"),
    [
        (Reply(status=401), "needs an API key", 401),
        (Reply(status=404, error="model 'mock' not found"), "has no model 'mock'", 404),
        (Reply(status=404, body="404 page not found"), "ends in /v1", 404),
        (Reply(status=400, error={"code": "context_length_exceeded"}), "too long", 400),
        (Reply(status=429, error={"type": "insufficient_quota"}), "out of credit", 429),
        (Reply(status=400, error="top_k is unknown"), "top_k is unknown", 400),
        (Reply(error="overloaded"), "failed while answering.*overloaded", None),
        (Reply(body={"choices": []}), "no choices", None),
        (Reply(body="<html>Sign in</html>"), "did not answer in the OpenAI API", None),
        (Reply(hang_up=0), "Lost the connection", None),
    ],
)
def test_failures_name_their_cause(upstream, model, ask, reply, words, status):
    upstream.script(reply)
    with pytest.raises(ModelError, match=words) as raised:
        ask(model, HI)
    assert raised.value.status == status


@both_ways
def test_silence_times_out(upstream, ask):
    upstream.script(Reply(wait=60))
    with pytest.raises(ModelError, match="timed out"):
        ask(Model("mock", upstream.url, timeout=0.05, retries=0), HI)


def test_an_endpoint_that_is_not_listening():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        model = Model("mock", f"http://me:secret@127.0.0.1:{unused.getsockname()[1]}/v1", "", 5, 0)
        with pytest.raises(ModelError, match="Cannot connect") as raised:
            model.models()
        assert model.window() is None
    assert "secret" not in f"{raised.value} {model}"


@pytest.mark.parametrize("url", ["localhost:11434", "http://", "http://host:port/v1"])
def test_a_malformed_address_is_refused_at_once(url):
    with pytest.raises(ModelError, match="base URL"):
        Model("mock", url)


@both_ways
@pytest.mark.parametrize("status", [200, 401, 500])
def test_an_echoed_key_goes_nowhere(upstream, caplog, ask, status):
    caplog.set_level(logging.DEBUG)
    upstream.script(Reply(status=status, error=f"{'.' * 390}{KEY} is wrong"))
    model = Model("mock", upstream.url, KEY, retries=0)
    with pytest.raises(ModelError) as raised:
        ask(model, HI)
    seen = "".join(traceback.format_exception(raised.value)) + repr(model) + caplog.text
    assert KEY[:9] not in seen


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply("one two", hang_up=2), "Lost the connection"),
        (Reply("one ", error="overloaded"), "overloaded"),
        (Reply(chunks=[": ping", {"choices": [{"delta": {"content": "one "}}]}]), "before the"),
    ],
)
def test_a_broken_stream_keeps_what_arrived_and_is_not_retried(upstream, reply, words):
    upstream.script(reply)
    stream = Model("mock", upstream.url).stream(HI)
    with pytest.raises(ModelError, match=words):
        list(stream)
    assert stream.completion.message["content"] == "one "
    assert stream.completion.finish_reason is None
    assert len(upstream.requests) == 1


def test_a_stream_that_breaks_after_its_last_word_is_whole(upstream, model):
    upstream.script(Reply("one", hang_up=3))
    assert streamed(model, HI).finish_reason == "stop"


def test_a_server_that_cannot_stream(upstream, model):
    upstream.script(Reply(body={"choices": [{"message": {"content": "all at once"}}]}))
    assert list(model.stream(HI)) == ["all at once"]


@pytest.mark.parametrize("from_another_thread", [True, False])
def test_closing_cancels_the_call(upstream, model, from_another_thread):
    upstream.script(Reply("one two", stall=2))
    stream = model.stream(HI)
    assert next(stream) == "one "
    if from_another_thread:
        threading.Timer(0.05, stream.close).start()
    else:
        stream.close()
    assert list(stream) == []
    assert upstream.disconnected.wait(10)
    assert (stream.completion.message["content"], stream.completion.finish_reason) == ("one ", None)
    assert model.complete(HI).message["content"] == DEFAULT_TEXT


def test_a_stream_closed_unread_sends_nothing(upstream, model):
    with model.stream(HI) as stream:
        pass
    assert (list(stream), upstream.requests) == ([], [])


def test_embeddings_come_back_in_order(upstream, model):
    texts = [f"text {number}" for number in range(25)]
    assert model.embed([*texts, ""]) == [vector(text) for text in [*texts, " "]]
    assert len(upstream.requests) == 3
    assert model.embed([]) == []
    upstream.script(Reply(body={"data": []}))
    with pytest.raises(ModelError, match="0 vectors for 1"):
        model.embed(["a"])


def test_models_are_listed(model):
    assert model.models() == ["mock"]


def test_many_threads_share_one_model(upstream, model):
    everyone = threading.Barrier(200)

    def echo(request):
        everyone.wait(60)
        return request.messages[0]["content"]

    def ask(text):
        return "".join(model.stream([{"role": "user", "content": text}]))

    upstream.default = echo
    texts = [f"client {number}" for number in range(200)]
    with ThreadPoolExecutor(200) as pool:
        assert list(pool.map(ask, texts)) == texts


def test_the_sdk_is_not_imported_until_needed():
    code = "import sys, moorline.llm as m; m.Model('m'); sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
