import asyncio
import threading

import pytest

from moorline import AsyncEngine, Completion, Engine, Session, aio
from moorline.answers import Answers
from moorline.memory.book import MemoryBook
from moorline.store.tokens import Tokens
from moorline.upstream import Upstream
from tests.upstream import Reply


@pytest.fixture
def converse(db, upstream):
    """Runs a coroutine function with an async session."""

    async def run(script):
        options = {"upstream": upstream.url, "model": "mock", "embedder": "none"}
        async with asyncio.timeout(60), AsyncEngine(db, background=False, **options) as engine:
            chat = await engine.session("chat")
            await script(chat)
            return [node.content for node in await chat.path()]

    return lambda script: asyncio.run(run(script))


@pytest.mark.parametrize(
    ("sync", "awaited"),
    [
        (Engine, AsyncEngine),
        (Session, aio.AsyncSession),
        (MemoryBook, aio.AsyncMemoryBook),
        (Tokens, aio.AsyncTokens),
        (Upstream, aio.AsyncUpstream),
        (Answers, aio.AsyncAnswers),
    ],
)
def test_it_has_the_same_names(sync, awaited):
    assert {name for name in dir(sync) if name[0] != "_"} - set(dir(awaited)) <= {
        "replica",
        "PREFIX",
    }


def test_tasks_queue_and_a_stream_is_stored(converse):
    async def script(chat):
        await asyncio.gather(chat.ask("One?"), chat.ask("Two?"))
        async with chat.stream("Three?") as stream:
            assert len(stream.context.messages) == 5
            pieces = [piece async for piece in stream]
        assert "".join(pieces) == stream.reply.content
        assert await chat.status == "active" and await chat.memory.task is None

    assert len(converse(script)) == 6


def test_a_task_does_not_wait_for_its_own_turn(converse, upstream):
    upstream.script(Reply("one two three", stall=3))

    async def script(chat):
        stream = chat.stream("Count")
        await anext(stream)
        async with chat.begin("Stop") as turn:
            await turn.finish(Completion({"content": "Stopped."}, finish_reason="stop"))
            await chat.add("user", "Thanks")
        await stream.aclose()

    assert converse(script) == ["Count", "Stop", "Stopped.", "Thanks"]


def test_a_cancelled_ask_frees_the_session_and_can_be_retried(converse, upstream):
    asked, answer = threading.Event(), threading.Event()

    def slow_at_first(request):
        if asked.is_set():
            return "In time."
        asked.set()
        answer.wait(60)
        return "Too late."

    async def script(chat):
        first = asyncio.create_task(chat.ask("Hello?"))
        await asyncio.to_thread(asked.wait)
        first.cancel()
        await chat.ask("Hello?")
        answer.set()

    upstream.default = slow_at_first
    assert converse(script) == ["Hello?", "In time."]
