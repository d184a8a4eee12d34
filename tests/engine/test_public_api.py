"""The public API is documented, suffices for the doors, and works without them."""

import ast
import asyncio
import inspect
import time
from pathlib import Path

import pytest

import moorline
from moorline import AsyncEngine, ConflictError, NotFoundError, aio
from moorline.answers import Answers
from moorline.memory.book import MemoryBook
from moorline.store.tokens import Tokens
from moorline.upstream import Endpoint, Upstream
from tests.upstream import Reply

SOURCE = Path(moorline.__file__).parent
EXPORTED = [getattr(moorline, name) for name in moorline.__all__]
ASYNC = [value for name, value in vars(aio).items() if name.startswith("Async")]
REACHED = [Answers, Endpoint, MemoryBook, Tokens, Upstream, *ASYNC]


def test_every_public_method_and_property_has_a_docstring():
    classes = filter(inspect.isclass, EXPORTED + REACHED)
    own = {base for each in classes for base in each.__mro__ if "moorline" in base.__module__}
    lacking = [
        f"{base.__name__}.{name}"
        for base in own
        for name, member in vars(base).items()
        if name[0] != "_"
        if inspect.isroutine(member) or isinstance(member, property)
        if not getattr(base, name).__doc__
    ]
    assert sorted(lacking) == []


def test_no_door_reaches_under_it():
    reaches = [
        f"{file.relative_to(SOURCE)}:{node.lineno}"
        for door in ("cli", "server")
        for file in (SOURCE / door).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr.lstrip("_") in ("runtime", "replica")
    ]
    assert reaches == []


def test_an_owners_sessions_are_paged_searched_and_watched(engine):
    for name in "abc":
        engine.session(name).add("user", f"Herons, part {name}")
    first = engine.catalog(limit=2)
    rest = engine.catalog(after=(first[-1].active, first[-1].id))
    assert [info.title for info in first + rest] == [f"Herons, part {name}" for name in "cba"]
    assert [found.session for found in engine.search("herons", 2)] == [info.id for info in first]

    known, chat = engine.versions(), engine.session("a")
    assert engine.versions(known) is known
    reply = chat.add("assistant", "They wade.")
    assert engine.versions(known)[chat.id] > known[chat.id]
    assert chat.changes(known[chat.id]).nodes == chat.children(reply.parent) == [reply]


def test_a_superseded_memory_is_not_edited_by_version(engine):
    memory = engine.session("chat").memory
    fact = memory.add("The budget is 2,000 euros")
    newer = memory.edit(fact.id, "The budget is 3,000 euros", version=fact.node.version)
    assert memory.get(fact.id).superseded_by.id == newer.id
    with pytest.raises(ConflictError):
        memory.edit(fact.id, status="rejected", version=fact.node.version)


def test_closing_stores_a_running_answer_for_other_engines(open_engine, upstream):
    upstream.script(Reply("one two three", stall=3))
    engine, other = open_engine(upstream=upstream.url, model="mock"), open_engine()
    chat, same = engine.session("chat"), other.session("chat")
    answer = engine.answers.start(chat, chat.stream("Count"))
    deadline = time.monotonic() + 30
    while not answer.pieces and time.monotonic() < deadline:
        time.sleep(0.01)
    assert [(each.id, each.live) for each in other.answers.running(same)] == [(answer.id, False)]
    engine.close()
    assert other.answers.get(same, answer.id).pieces == ["".join(answer.pieces)]
    with pytest.raises(NotFoundError):
        other.answers.stop(same, "unknown")


def test_an_answer_runs_in_the_background_from_asyncio(db, upstream):
    upstream.script("Hello.")

    async def run():
        options = {"upstream": upstream.url, "model": "mock", "embedder": "none"}
        async with asyncio.timeout(60), AsyncEngine(db, background=False, **options) as engine:
            chat = await engine.session("chat")
            answer = await engine.answers.start(chat, chat.stream("Hi"))
            while not answer.ending:
                await asyncio.sleep(0.01)
            return (await engine.answers.get(chat, answer.id)).pieces

    assert asyncio.run(run()) == ["Hello."]
