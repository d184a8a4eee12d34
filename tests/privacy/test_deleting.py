"""What is deleted leaves the files. PostgreSQL's write-ahead log is beyond a client's reach."""

import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from moorline import Policy, doctor
from moorline.store import erasures
from moorline.turn import runtime
from tests.crashes import hashed
from tests.prompts import small_talk

WORDS = ("zanzibar", "quokka", "marzipan", "鳄梨", "xylograph", "vellichor")

_READER = """
import sys
from moorline.store.database import Database
with Database(sys.argv[1]).read() as connection:
    print(connection.exec_driver_sql("SELECT count(*) FROM nodes").scalar(), flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def left(found):
    return partial(found, postgres_journal=False)


@pytest.mark.parametrize("what", ["nodes", "session", "owner"])
def test_nothing_is_left(open_engine, upstream, left, what):
    # With nothing sealed, so that the search also sees into captures.
    engine = open_engine(upstream=upstream.url, model="mock", embedder=hashed, redact=False)
    engine.session("other").add("user", "bystander")
    chat = engine.session("chat", owner="ann")
    chat.update(capture=True)
    doomed = [
        chat.add("system", "Speak like a vellichor."),
        chat.add("user", "Help me plan a trip to Zanzibar. I never eat marzipan. 我不吃鳄梨。"),
        chat.add("note", "A quokka " * 2000, title="quokka", tags=["quokka"]),
    ]
    chat.extend([{"role": "assistant", "content": "Gladly."}, *small_talk(12)])
    engine.wait()
    chat.ask("What should I pack?", policy=Policy(reminder=True))
    chat.edit(doomed[2].id, "A xylograph")
    chat.ask("And what may I eat?", budget=300)
    engine.wait()
    assert left(*WORDS) == list(WORDS)

    if what == "nodes":
        chat.delete(*(node.id for node in doomed))
    elif what == "session":
        engine.delete(chat)
    else:
        engine.delete_owner("ann")
    assert left("bystander", *WORDS) == ["bystander"]
    engine.wait()
    engine.close()
    assert left("bystander", *WORDS) == ["bystander"]


def test_busy_readers_do_not_delay_it(chat, open_engine, left):
    def read(session):
        while not stop.is_set():
            session.nodes()

    stop, node = threading.Event(), chat.add("user", "zanzibar")
    with ThreadPoolExecutor() as pool:
        reads = pool.map(read, [open_engine().session("chat") for _ in range(2)])
        try:
            chat.delete(node.id)
        finally:
            stop.set()
        list(reads)
    assert left("zanzibar") == []


def test_a_long_reader_only_delays_it(open_engine, db, left, monkeypatch):
    monkeypatch.setattr(runtime, "_SCRUB_PATIENCE", 0.05)
    engine = open_engine()
    chat = engine.session("chat")
    node = chat.add("user", "zanzibar")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", _READER, db], **pipes) as reader:
        assert reader.stdout.readline().strip() == b"1"
        chat.delete(node.id)
        chat.add("user", "Writing goes on.")
        assert erasures.pending(engine.runtime.store.database) == 1
    (other := open_engine()).wait()
    assert left("zanzibar") == []
    assert erasures.pending(other.runtime.store.database) == 0


def test_a_large_store_gathers_deletions_until_asked(chat, engine, db, left, monkeypatch):
    monkeypatch.setattr(erasures, "_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(erasures, "_WAIT_PER_BYTE", 1)
    chat.delete(chat.add("user", "zanzibar").id)
    assert erasures.pending(engine.runtime.store.database) == 1
    assert left("zanzibar") == (["zanzibar"] if "://" in db else [])
    doctor.scrub(db)
    assert (left("zanzibar"), erasures.pending(engine.runtime.store.database)) == ([], 0)


@pytest.mark.sqlite
def test_no_copy_survives_on_a_rearranged_page(chat, left):
    chance = random.Random(0)
    texts = (f"zq{n}x " * chance.choice((3, 10, 40, 120)) for n in range(400))
    nodes = chat.extend({"role": "user", "content": text} for text in texts)
    for _ in range(4):
        chat.arrange({node.id: {"position": (chance.random(), 1)} for node in nodes[::3]})
        chat.delete(*(node.id for node in chance.sample(nodes, 80)))
    kept = {node.content.split()[0] for node in chat.nodes()}
    assert set(left(*(f"zq{n}x" for n in range(400)))) == kept
