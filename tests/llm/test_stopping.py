"""After a stop the wait ends, the connection closes and nothing more is sent."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from moorline import AsyncEngine
from moorline.llm import Model
from tests.upstream import DEFAULT_TEXT, Reply

HI = [{"role": "user", "content": "Hi"}]
HANGING = Reply(wait=600)
LIMITED = Reply(status=429, headers={"Retry-After": "1"})
waits = pytest.mark.parametrize("reply", [HANGING, LIMITED], ids=["hang", "429"])


def arrival(upstream, reply):
    arrived = threading.Event()
    upstream.default = lambda _: arrived.set() or reply
    return arrived


@pytest.fixture
def calls_end():
    """Waits for the threads that could still retry, so that the count of requests is final."""
    earlier = set(threading.enumerate())

    def wait():
        for thread in set(threading.enumerate()) - earlier:
            if thread.name == "moorline-call":
                thread.join(30)
                assert not thread.is_alive()

    return wait


@waits
@pytest.mark.parametrize("calls_before", [0, 1], ids=["new connection", "kept connection"])
def test_closing_a_stream_before_its_first_token(
    answering, upstream, calls_end, reply, calls_before
):
    for _ in range(calls_before):
        answering.ask("Hello")
    arrived = arrival(upstream, reply)
    stream = answering.stream("Slow")
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(list, stream)
        assert arrived.wait(30)
        stream.close()
        assert read.result(30) == []
    calls_end()
    assert len(upstream.requests) == calls_before + 1
    assert reply is LIMITED or upstream.disconnected.wait(30)
    upstream.script("Quick")
    assert answering.ask("Next").content == "Quick"


def test_a_stop_does_not_sit_out_a_long_retry_after(upstream):
    arrived = arrival(upstream, Reply(status=429, headers={"Retry-After": "110"}))
    stream = Model("mock", upstream.url).stream(HI)
    with ThreadPoolExecutor(1) as pool:
        read = pool.submit(list, stream)
        assert arrived.wait(30)
        threading.Timer(0.2, stream.close).start()
        assert read.result(30) == []


@waits
@pytest.mark.parametrize("streamed", [False, True])
def test_cancelling_a_task(db, upstream, calls_end, reply, streamed):
    arrived = arrival(upstream, reply)

    async def run():
        options = {"upstream": upstream.url, "model": "mock", "embedder": "none"}
        async with AsyncEngine(db, background=False, **options) as engine:
            chat = await engine.session("chat")
            task = asyncio.ensure_future(anext(chat.stream("Hi")) if streamed else chat.ask("Hi"))
            assert await asyncio.to_thread(arrived.wait, 30)
            task.cancel()
            await asyncio.to_thread(calls_end)
            assert reply is LIMITED or await asyncio.to_thread(upstream.disconnected.wait, 30)

    asyncio.run(run())
    assert len(upstream.requests) == 1


def test_calls_share_a_connection_and_a_late_stop_leaves_it_alone(upstream):
    model = Model("mock", upstream.url, retries=0)
    finished = model.stream(HI)
    list(finished)
    upstream.default = lambda _: finished.close() or DEFAULT_TEXT
    assert model.complete(HI).message["content"] == DEFAULT_TEXT
    connections = set(upstream._connections)
    model.complete(HI)
    assert upstream._connections <= connections
