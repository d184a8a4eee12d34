"""Several engines on one store. They share nothing else, just as processes do."""

import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from moorline import limits
from moorline.errors import InvalidInputError, NotFoundError
from moorline.graph.node import Node
from moorline.graph.times import now
from moorline.memory import update
from moorline.store import leases
from moorline.store.catalog import SessionInfo
from tests.crashes import hashed
from tests.promises.world import World
from tests.prompts import small_talk


def together(work, items):
    barrier = threading.Barrier(len(items))

    def run(item):
        barrier.wait()
        return work(item)

    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(run, items))


def test_engines_that_start_together_share_one_key_and_one_session(open_engine):
    def start(number):
        chat = open_engine().session("chat")
        for turn in range(5):
            chat.add("user", f"Ring 1381234{number}00{turn}")
        return chat

    chats = together(start, range(4))
    said = [f"Ring 1381234{number}00{turn}" for number in range(4) for turn in range(5)]
    for chat in chats:
        assert sorted(node.content for node in chat.path()) == said


def test_each_job_runs_once(open_engine):
    embedded = []

    def embed(texts):
        embedded.extend(texts)
        return hashed(texts)

    engines = [open_engine(embedder=embed) for _ in range(3)]
    for number in range(6):
        engines[0].session(f"chat {number}").extend(small_talk(2, 2 * number))
    together(lambda engine: engine.wait(), engines)
    assert [embedded.count(message["content"]) for message in small_talk(12)] == [1] * 24


def test_a_process_that_stalls_past_its_lease_does_not_repeat_the_work(open_engine, monkeypatch):
    def stalled(*arguments):
        monkeypatch.undo()
        with other.runtime.store.database.write() as connection:
            connection.exec_driver_sql("DELETE FROM leases")
        other.wait()
        return update.Meanings(*arguments)

    def memories(engine, name):
        chat = engine.session(name)
        for said in ("Help me plan a move.", "I live in Oslo.", "I live in Lima now.", "Thanks."):
            chat.extend([{"role": "user", "content": said}, {"role": "assistant", "content": "OK"}])
        engine.wait()
        return [node.content for node in chat.nodes(memories=True)]

    expected = memories(other := open_engine(), "alone")
    monkeypatch.setattr(update, "Meanings", stalled)
    assert memories(open_engine(), "stalled") == expected


def test_a_dead_holders_lease_lapses(open_engine, monkeypatch):
    dead, alive = open_engine(), open_engine().runtime.store.leases
    session = dead.session("chat").id
    assert dead.runtime.store.leases.try_take(session, "work")
    assert not alive.try_take(session, "work")
    now = leases.time.time()
    monkeypatch.setattr(leases.time, "time", lambda: now + 2 * leases.LEASE_SECONDS)
    assert alive.try_take(session, "work")


def test_a_session_deleted_elsewhere_is_gone_here(chat, open_engine):
    chat.add("user", "Hello")
    (other := open_engine()).delete(other.session("chat"))
    for attempt in (chat.nodes, lambda: chat.add("user", "Again")):
        with pytest.raises(NotFoundError):
            attempt()


def test_deletions_and_turns_that_collide_fail_only_as_not_found(open_engine, upstream):
    engine = open_engine(upstream=upstream.url, model="mock")

    def act(number):
        for _ in range(3):
            with suppress(NotFoundError):
                chat = engine.session(f"chat {number % 2}")
                chat.update(capture=True)
                reply = chat.ask("Hello")
                chat.delete(reply.id) if number < 2 else engine.delete(chat)

    together(act, range(4))
    engine.delete_owner("local")
    assert engine.sessions() == []


def test_the_longest_names_fit(engine):
    chance = random.Random(0)
    names = [
        "".join(chr(chance.randrange(0x20000, 0x2A000)) for _ in range(limits.NAME_CHARACTERS))
        for _ in range(3)
    ] + [" ".join(f"+3361234{n:04}" for n in range(19))]
    for name, owner, user in (names[:3], names[1:]):
        chat = engine.session(name, owner=owner, user=user, project=name)
        assert engine.session(name, owner=owner, user=user).id == chat.id


@pytest.mark.parametrize("name", ["a\0b", "\ud83d"])
def test_a_name_that_one_database_cannot_hold_is_refused_by_both(engine, name):
    for field in ("owner", "user", "project", "credential"):
        with pytest.raises(InvalidInputError):
            engine.session("chat", **{field: name})


@pytest.mark.postgresql
@pytest.mark.parametrize("seed", [1, 3])
def test_a_history_gives_one_prompt_on_both_databases_sealed_or_not(open_engine, tmp_path, seed):
    def prompts(*location, **options):
        world = World(open_engine(*location, embedder=hashed, **options), seed)
        chat = open_engine(*location, embedder=hashed).session(world.chat.name)
        # The worlds are made moments apart, and quotes give their time.
        found = (str(chat.context(**world.request()).messages) for _ in range(12))
        return [re.sub(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?", "", prompt) for prompt in found]

    assert prompts() == prompts(tmp_path / "plain.db", redact=False)


def test_a_history_is_found_under_a_credential_that_looks_like_a_phone_number(engine):
    credential = "13812345678abcdef0123456789abcde"
    catalog = engine.runtime.store.catalog("local")
    info = catalog.create(SessionInfo(id="a1a", name="a1a", owner="local", credential=credential))
    with engine.runtime.replicas.of(info).edit() as editor:
        node = editor.add(Node(message={"role": "user", "content": "Hi"}, at=now(), firsthand=True))
    found = catalog.holding("chain", node.chain, None, user="", credential=credential)
    assert [session.id for session in found] == [info.id]
