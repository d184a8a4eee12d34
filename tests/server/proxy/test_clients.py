"""Unmodified clients, pointed at the proxy."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tests.prompts import small_talk, text
from tests.server.proxy.calls import post, stored
from tests.turn.clients.client import assistant, user
from tests.upstream import DEFAULT_TEXT, Reply, call

TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]


def test_the_sdk_whole_and_streamed(sdk, server, upstream):
    upstream.script("你好", "Fine, thanks.")
    messages = [user("Hi")]
    messages += [sdk.chat.completions.create(model="mock", messages=messages).choices[0].message]
    messages += [user("How are you?")]
    usage = {"include_usage": True}
    with sdk.chat.completions.stream(model="mock", messages=messages, stream_options=usage) as s:
        final = s.get_final_completion()
    assert final.choices[0].message.content == "Fine, thanks."
    assert [node.content for node in stored(server)] == [
        "Hi",
        "你好",
        "How are you?",
        "Fine, thanks.",
    ]
    assert stored(server)[-1].metadata["usage"]["total_tokens"] == final.usage.total_tokens
    assert [model.id for model in sdk.models.list()] == ["mock"]
    upstream.pages["/v1/models/org/mock"] = {"id": "org/mock"}
    assert sdk.models.retrieve("org/mock").id == "org/mock"


def test_the_async_sdk(server):
    async def talk():
        async with openai.AsyncOpenAI(base_url=f"{server.url}/v1", api_key="own") as client:
            create = client.chat.completions.create
            whole = await create(model="mock", messages=[user("Hi")])
            stream = await create(model="mock", messages=[user("Hi")], stream=True)
            pieces = [chunk.choices[0].delta.content or "" async for chunk in stream]
            return whole.choices[0].message.content, "".join(pieces)

    assert asyncio.run(talk()) == (DEFAULT_TEXT, DEFAULT_TEXT)


def test_a_streamed_tool_loop_with_parallel_calls(sdk, server, upstream):
    calls = [call("weather", {"city": "北京"}, "a"), call("weather", {"city": "Oslo"}, "b")]
    upstream.script(Reply(tool_calls=calls, fields={"reasoning_content": "Two cities."}), "Cold.")
    messages = [user("Weather?")]
    while messages[-1].get("content") != "Cold.":
        with sdk.chat.completions.stream(model="mock", messages=messages, tools=TOOLS) as stream:
            reply = stream.get_final_completion().choices[0].message
        messages.append(reply.model_dump())
        for asked in reply.tool_calls or ():
            messages.append({"role": "tool", "tool_call_id": asked.id, "content": "-3"})
    assert upstream.requests[-1].messages == messages[:-1]
    assert [n.role for n in stored(server)] == ["user", "assistant", "tool", "tool", "assistant"]
    assert stored(server)[1].message["tool_calls"] == calls
    assert stored(server)[1].message["reasoning_content"] == "Two cities."


def test_langchain(server, upstream):
    from langchain_core.messages import HumanMessage, ToolMessage
    from langchain_openai import ChatOpenAI

    upstream.script(Reply(tool_calls=[call("weather", {"city": "北京"})]), "It is cold.")
    model = ChatOpenAI(model="mock", base_url=f"{server.url}/v1", api_key="own").bind_tools(TOOLS)
    messages = [HumanMessage("Weather?")]
    messages += [asked := model.invoke(messages)]
    messages += [ToolMessage("-3", tool_call_id=asked.tool_calls[0]["id"])]
    assert "".join(chunk.content for chunk in model.stream(messages)) == "It is cold."
    assert [node.role for node in stored(server)] == ["user", "assistant", "tool", "assistant"]


def test_between_cuts_each_request_repeats_the_one_before(server, upstream):
    messages = [{"role": "system", "content": "Be brief."}]
    turns = small_talk(60, each=60)
    for question, answer in zip(turns[::2], turns[1::2], strict=True):
        upstream.script(answer["content"])
        post(server, [*messages, question], {"X-Moorline-Budget": "1000"}).raise_for_status()
        messages += [question, answer]
        server.engine.wait()
    cuts = [node.cut for node in stored(server) if node.role == "assistant"]
    held = [turn for turn in range(1, 60) if cuts[turn].start == cuts[turn - 1].start]
    assert cuts[-1].start > 0 and len(held) > 45
    for turn in held:
        before = upstream.requests[turn - 1].messages[:-1]
        assert upstream.requests[turn].messages[: len(before)] == before


def test_concurrent_clients_see_nothing_of_each_other(start, upstream):
    server = start(background=True)

    def talk(number):
        messages = []
        for said in ["hi", f"My code is K{number}Z.", *["Tell me more. " * 9] * 3, "My code?"]:
            messages.append(user(said))
            headers = {"X-Moorline-Budget": "100"}
            response = post(server, messages, headers, seed=number, stream=number % 2 == 1)
            assert "x-moorline-fallback" not in response.raise_for_status().headers
            messages.append(assistant(DEFAULT_TEXT))
        return response.headers["x-moorline-session-id"], messages

    with ThreadPoolExecutor(10) as pool:
        for session, messages in list(pool.map(talk, range(10))):
            assert [node.message for node in server.engine.open(session).nodes()] == messages
    for request in upstream.requests:
        assert {n for n in range(10) if f"K{n}Z" in text(request)} <= {request.body["seed"]}


@pytest.mark.skipif("MOORLINE_TEST_UPSTREAM" not in os.environ, reason="needs a real model server")
def test_a_real_model_answers_from_a_turn_that_left_the_window(start):
    server = start(upstream=os.environ["MOORLINE_TEST_UPSTREAM"], api_key="")
    client = openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.token, timeout=600)
    options = {"model": client.models.list().data[0].id, "temperature": 0, "max_tokens": 60}
    options["extra_headers"] = {"X-Moorline-Budget": "300"}
    messages = [user("My cat is called Biscuit."), assistant("Noted."), *small_talk(60)]
    messages.append(user("What is my cat called?"))
    response = client.chat.completions.with_raw_response.create(messages=messages, **options)
    answer = response.parse()
    assert "Biscuit" in answer.choices[0].message.content
    assert answer.usage.prompt_tokens < int(response.headers["x-moorline-tokens-before"]) / 4

    messages += [answer.choices[0].message, user("Say hello.")]
    stream = client.chat.completions.create(messages=messages, stream=True, **options)
    said = "".join(chunk.choices[0].delta.content or "" for chunk in stream if chunk.choices)
    assert said and stored(server)[-1].content == said
    assert len(stored(server)) == len(messages) + 1
