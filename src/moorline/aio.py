"""The same engine for asyncio: the same names, awaited, with the work done on threads."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from moorline.answers import Answer, Answers
from moorline.assemble.context import Context
from moorline.base_session import BaseSession
from moorline.engine import Engine
from moorline.errors import InvalidInputError
from moorline.graph.node import Node
from moorline.knowledge import KnowledgeBase
from moorline.memory.book import MemoryBook
from moorline.session import Session
from moorline.store.tokens import Tokens
from moorline.turn.exchange import Exchange
from moorline.turn.queueing import Waiter, awaiting
from moorline.turn.reply import Reply
from moorline.turn.request import Request
from moorline.turn.streaming import ReplyStream
from moorline.upstream import Upstream
from moorline.wire import Completion

_P = ParamSpec("_P")
_Result = TypeVar("_Result")
_Sync = TypeVar("_Sync")
_Open = TypeVar("_Open", bound=Exchange | ReplyStream)
_BaseSession = TypeVar("_BaseSession", bound=BaseSession)

# Threads mostly wait for a model, so there are many more than asyncio's own pool has.
_THREADS = 512


def _submit(threads: Executor, call: Callable[[], _Result], waiter: Waiter) -> Future[_Result]:
    context = copy_context()
    context.run(awaiting.set, waiter)
    return threads.submit(context.run, call)


class _Facade(Generic[_Sync]):
    def __init__(self, sync: _Sync, threads: Executor) -> None:
        self.sync = sync
        self._threads = threads

    async def _run(self, call: Callable[[], _Result]) -> _Result:
        waiter = Waiter(asyncio.current_task())
        try:
            return await asyncio.wrap_future(_submit(self._threads, call, waiter))
        except asyncio.CancelledError:
            waiter.gone.set_result(None)
            raise


def _awaited(
    method: Callable[Concatenate[Any, _P], _Result],
) -> Callable[Concatenate[Any, _P], Coroutine[Any, Any, _Result]]:
    @wraps(method)
    async def run(self: _Facade[Any], /, *args: _P.args, **kwargs: _P.kwargs) -> _Result:
        return await self._run(partial(method, self.sync, *args, **kwargs))

    return run


def _awaited_property(original: Any) -> property:
    return property(_awaited(original.fget))


class _Begun(_Facade[Future[_Open]]):
    """Begins at once on a thread, where it may have to queue. Being cancelled closes it."""

    def __init__(self, begin: Callable[[], _Open], threads: Executor) -> None:
        super().__init__(_submit(threads, begin, Waiter(asyncio.current_task())), threads)

    @property
    def question(self) -> Node:
        """The stored question. Raises `InvalidInputError` until the turn has begun."""
        return self._begun.question

    @property
    def context(self) -> Context:
        """The prompt. Raises `InvalidInputError` until the turn has begun."""
        return self._begun.context

    async def __aenter__(self) -> Self:
        await self._step(lambda begun: begun.__enter__())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """End the turn and free its session. A stream stores what has arrived."""
        if self.sync.done():
            await self._run(self._stop)
        else:
            self._stop()

    @property
    def _begun(self) -> _Open:
        if not self.sync.done():
            raise InvalidInputError("this turn has not begun yet; enter it with `async with`")
        return self.sync.result()

    async def _step(self, step: Callable[[_Open], _Result]) -> _Result:
        try:
            await asyncio.shield(asyncio.wrap_future(self.sync))
            return await self._run(partial(step, self._begun))
        except BaseException:
            self._stop()
            raise

    def _stop(self) -> None:
        self.sync.add_done_callback(
            lambda begun: None if begun.exception() else begun.result().close()
        )


class AsyncExchange(_Begun[Exchange]):
    @property
    def exchange(self) -> Exchange:
        """For `outgoing`, `repeats` and the like. Raises `InvalidInputError` until it has begun."""
        return self._begun

    async def finish(self, *completions: Completion, hung_up: bool = False) -> Reply | None:
        """Store the model's answer and return the reply, like `Exchange.finish`."""
        return await self._step(lambda begun: begun.finish(*completions, hung_up=hung_up))


class AsyncReplyStream(_Begun[ReplyStream]):
    """`async for` gives the text. Leaving `async with`, or being cancelled, stops the answer."""

    @property
    def reply(self) -> Reply | None:
        """What was stored once the stream has ended, and until then None."""
        return self.sync.result().reply if self.sync.done() else None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        if (text := await self._step(lambda stream: next(stream, None))) is None:
            raise StopAsyncIteration
        return text


class _AsyncBaseSession(_Facade[_BaseSession]):
    def __init__(self, sync: _BaseSession, threads: Executor) -> None:
        super().__init__(sync, threads)
        self.id, self.name = sync.id, sync.name

    info = _awaited_property(BaseSession.info)
    nodes = _awaited(BaseSession.nodes)
    node = _awaited(BaseSession.node)
    children = _awaited(BaseSession.children)
    changes = _awaited(BaseSession.changes)
    describe = _awaited(BaseSession.describe)
    edges = _awaited(BaseSession.edges)
    search = _awaited(BaseSession.search)
    edit = _awaited(BaseSession.edit)
    pin = _awaited(BaseSession.pin)
    mute = _awaited(BaseSession.mute)
    reset = _awaited(BaseSession.reset)
    arrange = _awaited(BaseSession.arrange)
    link = _awaited(BaseSession.link)
    unlink = _awaited(BaseSession.unlink)
    delete = _awaited(BaseSession.delete)
    restore = _awaited(BaseSession.restore)
    revert = _awaited(BaseSession.revert)
    add_document = _awaited(BaseSession.add_document)
    put_document = _awaited(BaseSession.put_document)
    add_files = _awaited(BaseSession.add_files)


class AsyncKnowledgeBase(_AsyncBaseSession[KnowledgeBase]):
    """A `KnowledgeBase`, awaited. Get one from `AsyncEngine.knowledge`."""


class AsyncMemoryBook(_Facade[MemoryBook]):
    task = _awaited_property(MemoryBook.task)
    task_at = _awaited(MemoryBook.task_at)
    all = _awaited(MemoryBook.all)
    set_task = _awaited(MemoryBook.set_task)
    facts = _awaited(MemoryBook.facts)
    add = _awaited(MemoryBook.add)
    correct = _awaited(MemoryBook.correct)
    reject = _awaited(MemoryBook.reject)
    edit = _awaited(MemoryBook.edit)
    get = _awaited(MemoryBook.get)
    summary = _awaited(MemoryBook.summary)
    find = _awaited(MemoryBook.find)


class AsyncSession(_AsyncBaseSession[Session]):
    """A `Session`, awaited. Get one from `AsyncEngine.session`."""

    status = _awaited_property(Session.status)
    title = _awaited_property(Session.title)
    add = _awaited(Session.add)
    extend = _awaited(Session.extend)
    context = _awaited(Session.context)
    drift = _awaited(Session.drift)
    ask = _awaited(Session.ask)
    prompt = _awaited(Session.prompt)
    path = _awaited(Session.path)
    topics = _awaited(Session.topics)
    name_topic = _awaited(Session.name_topic)
    new_topic = _awaited(Session.new_topic)
    same_topic = _awaited(Session.same_topic)
    update = _awaited(Session.update)
    captures = _awaited(Session.captures)
    rate = _awaited(Session.rate)
    catch_up = _awaited(Session.catch_up)

    @property
    def memory(self) -> AsyncMemoryBook:
        """The task, facts and summary. Await its methods, and not the property itself."""
        return AsyncMemoryBook(self.sync.memory, self._threads)

    def stream(self, *args: Any, **kwargs: Any) -> AsyncReplyStream:
        """Like `Session.stream`, but the result is for `async for`, which raises its errors."""
        return AsyncReplyStream(partial(self.sync.stream, *args, **kwargs), self._threads)

    def begin(self, *args: Any, **kwargs: Any) -> AsyncExchange:
        """Like `Session.begin`, but the result is for `async with`, which raises its errors."""
        return AsyncExchange(partial(self.sync.begin, *args, **kwargs), self._threads)


class AsyncTokens(_Facade[Tokens]):
    make = _awaited(Tokens.make)
    find = _awaited(Tokens.find)
    list = _awaited(Tokens.list)
    revoke = _awaited(Tokens.revoke)
    local = _awaited(Tokens.local)
    credential = _awaited(Tokens.credential)


class AsyncUpstream(_Facade[Upstream]):
    current = _awaited(Upstream.current)
    proposed = _awaited(Upstream.proposed)
    save = _awaited(Upstream.save)
    follow = _awaited(Upstream.follow)
    adopt_saved = _awaited(Upstream.adopt_saved)
    prepare_previews = _awaited(Upstream.prepare_previews)
    client = _awaited(Upstream.client)


class AsyncAnswers(_Facade[Answers]):
    stop_all = _awaited(Answers.stop_all)

    async def start(self, session: AsyncSession, stream: AsyncReplyStream) -> Answer:
        """Like `Answers.start`, once the stream's turn has begun."""
        return await stream._step(partial(self.sync.start, session.sync))

    async def running(self, session: AsyncSession) -> list[Answer]:
        """Like `Answers.running`."""
        return await self._run(partial(self.sync.running, session.sync))

    async def get(self, session: AsyncSession, answer_id: str) -> Answer:
        """Like `Answers.get`."""
        return await self._run(partial(self.sync.get, session.sync, answer_id))

    async def stop(self, session: AsyncSession, answer_id: str) -> None:
        """Like `Answers.stop`."""
        await self._run(partial(self.sync.stop, session.sync, answer_id))


class AsyncEngine(_Facade[Engine]):
    """Takes the arguments of `Engine`. Each object's `sync` is the one that it wraps."""

    def __init__(self, db: str | os.PathLike[str] | None = None, **options: Any) -> None:
        super().__init__(Engine(db, **options), ThreadPoolExecutor(_THREADS, "moorline"))
        self.tokens = AsyncTokens(self.sync.tokens, self._threads)
        self.upstream = AsyncUpstream(self.sync.upstream, self._threads)
        self.answers = AsyncAnswers(self.sync.answers, self._threads)

    budget = _awaited_property(Engine.budget)
    wait = _awaited(Engine.wait)
    wait_for_embedder = _awaited(Engine.wait_for_embedder)
    check_health = _awaited(Engine.check_health)
    model = _awaited(Engine.model)
    require_knowledge = _awaited(Engine.require_knowledge)
    catalog = _awaited(Engine.catalog)
    versions = _awaited(Engine.versions)
    search = _awaited(Engine.search)
    delete_owner = _awaited(Engine.delete_owner)
    outcomes = _awaited(Engine.outcomes)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Like `Engine.close`. It also lets the threads go."""
        await asyncio.to_thread(self.sync.close)
        self._threads.shutdown(wait=False)

    def begin(self, request: Request) -> AsyncExchange:
        """Like `Engine.begin`, but the result is for `async with`, which raises its errors."""
        return AsyncExchange(partial(self.sync.begin, request), self._threads)

    async def session(self, name: str, **options: Any) -> AsyncSession:
        """Get or create a session, like `Engine.session`."""
        found = await self._run(partial(self.sync.session, name, **options))
        return AsyncSession(found, self._threads)

    async def sessions(self, **options: Any) -> list[AsyncSession]:
        """Return an owner's sessions, like `Engine.sessions`."""
        found = await self._run(partial(self.sync.sessions, **options))
        return [AsyncSession(session, self._threads) for session in found]

    async def knowledge(self, name: str, **options: Any) -> AsyncKnowledgeBase:
        """Get or create a knowledge base, like `Engine.knowledge`."""
        found = await self._run(partial(self.sync.knowledge, name, **options))
        return AsyncKnowledgeBase(found, self._threads)

    async def knowledge_bases(self, **options: Any) -> list[AsyncKnowledgeBase]:
        """Return an owner's knowledge bases, like `Engine.knowledge_bases`."""
        found = await self._run(partial(self.sync.knowledge_bases, **options))
        return [AsyncKnowledgeBase(base, self._threads) for base in found]

    async def open(self, session_id: str, **options: Any) -> AsyncSession | AsyncKnowledgeBase:
        """Return a session or knowledge base by its id, like `Engine.open`."""
        found = await self._run(partial(self.sync.open, session_id, **options))
        if isinstance(found, Session):
            return AsyncSession(found, self._threads)
        return AsyncKnowledgeBase(found, self._threads)

    async def delete(self, session: AsyncSession | AsyncKnowledgeBase) -> None:
        """Erase a session or knowledge base, like `Engine.delete`."""
        await self._run(partial(self.sync.delete, session.sync))
