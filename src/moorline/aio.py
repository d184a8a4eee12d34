"""The same engine for asyncio: the same names, awaited, with the work done on threads."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from moorline.engine import Engine
from moorline.memory.book import MemoryBook
from moorline.session import Session
from moorline.shelf import KnowledgeBase, Shelf
from moorline.turns.streaming import ReplyStream
from moorline.turns.turn import Reply

_P = ParamSpec("_P")
_Result = TypeVar("_Result")
_Sync = TypeVar("_Sync")

# Threads mostly wait for a model, so there are many more than asyncio's own pool has.
_THREADS = 512


class _Facade(Generic[_Sync]):
    def __init__(self, sync: _Sync, threads: Executor) -> None:
        self.sync = sync
        self._threads = threads

    def _run(self, call: Callable[[], _Result]) -> Awaitable[_Result]:
        return asyncio.get_running_loop().run_in_executor(self._threads, call)


def _awaited(
    method: Callable[Concatenate[Any, _P], _Result],
) -> Callable[Concatenate[Any, _P], Coroutine[Any, Any, _Result]]:
    @wraps(method)
    async def run(self: _Facade[Any], /, *args: _P.args, **kwargs: _P.kwargs) -> _Result:
        return await self._run(partial(method, self.sync, *args, **kwargs))

    return run


class AsyncReplyStream:
    """`async for` gives the text. Leaving early, or being cancelled, stops the answer."""

    def __init__(self, begin: Callable[[], ReplyStream]) -> None:
        # A thread of its own: a turn belongs to the thread that reads it.
        self._thread = ThreadPoolExecutor(1, "moorline-stream")
        self._begun = self._thread.submit(begin)

    @property
    def reply(self) -> Reply | None:
        return self._begun.result().reply if self._begun.done() else None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        try:
            step = self._thread.submit(lambda: next(self._begun.result(), None))
            text = await asyncio.wrap_future(step)
        except BaseException:
            self._stop()
            raise
        if text is None:
            raise StopAsyncIteration
        return text

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        self._stop()
        await asyncio.wrap_future(self._thread.submit(lambda: None))

    def _stop(self) -> None:
        self._begun.add_done_callback(
            lambda begun: None if begun.exception() else begun.result().close()
        )


class _AsyncShelf(_Facade[_Sync]):
    nodes = _awaited(Shelf.nodes)
    node = _awaited(Shelf.node)
    edges = _awaited(Shelf.edges)
    search = _awaited(Shelf.search)
    edit = _awaited(Shelf.edit)
    pin = _awaited(Shelf.pin)
    mute = _awaited(Shelf.mute)
    reset = _awaited(Shelf.reset)
    arrange = _awaited(Shelf.arrange)
    link = _awaited(Shelf.link)
    unlink = _awaited(Shelf.unlink)
    delete = _awaited(Shelf.delete)
    restore = _awaited(Shelf.restore)
    add_document = _awaited(Shelf.add_document)
    add_files = _awaited(Shelf.add_files)


class AsyncKnowledgeBase(_AsyncShelf[KnowledgeBase]):
    pass


class AsyncMemoryBook(_Facade[MemoryBook]):
    set_task = _awaited(MemoryBook.set_task)
    facts = _awaited(MemoryBook.facts)
    add = _awaited(MemoryBook.add)
    correct = _awaited(MemoryBook.correct)
    reject = _awaited(MemoryBook.reject)
    summary = _awaited(MemoryBook.summary)
    find = _awaited(MemoryBook.find)


class AsyncSession(_AsyncShelf[Session]):
    add = _awaited(Session.add)
    extend = _awaited(Session.extend)
    context = _awaited(Session.context)
    drift = _awaited(Session.drift)
    ask = _awaited(Session.ask)
    prompt = _awaited(Session.prompt)
    path = _awaited(Session.path)
    topics = _awaited(Session.topics)
    new_topic = _awaited(Session.new_topic)
    same_topic = _awaited(Session.same_topic)
    update = _awaited(Session.update)
    captures = _awaited(Session.captures)
    rate = _awaited(Session.rate)

    @property
    def memory(self) -> AsyncMemoryBook:
        return AsyncMemoryBook(self.sync.memory, self._threads)

    def stream(self, *args: Any, **kwargs: Any) -> AsyncReplyStream:
        """Takes the arguments of `Session.stream`."""
        return AsyncReplyStream(partial(self.sync.stream, *args, **kwargs))


class AsyncEngine(_Facade[Engine]):
    """Takes the arguments of `Engine`. Each object's `sync` is the one that it wraps."""

    def __init__(self, db: str | os.PathLike[str] | None = None, **options: Any) -> None:
        super().__init__(Engine(db, **options), ThreadPoolExecutor(_THREADS, "moorline"))

    wait = _awaited(Engine.wait)
    delete_owner = _awaited(Engine.delete_owner)
    outcomes = _awaited(Engine.outcomes)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await asyncio.to_thread(self.sync.close)
        self._threads.shutdown(wait=False)

    async def session(self, name: str, **options: Any) -> AsyncSession:
        found = await self._run(partial(self.sync.session, name, **options))
        return AsyncSession(found, self._threads)

    async def sessions(self, **options: Any) -> list[AsyncSession]:
        found = await self._run(partial(self.sync.sessions, **options))
        return [AsyncSession(session, self._threads) for session in found]

    async def knowledge(self, name: str, **options: Any) -> AsyncKnowledgeBase:
        found = await self._run(partial(self.sync.knowledge, name, **options))
        return AsyncKnowledgeBase(found, self._threads)

    async def delete(self, session: AsyncSession | AsyncKnowledgeBase) -> None:
        await self._run(partial(self.sync.delete, session.sync))
