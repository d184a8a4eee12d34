"""Background work is shared out. A slice is cut to one step here, so nothing depends on time."""

from pathlib import Path

import numpy as np
import pytest

from moorline.memory import worker
from tests.engine.test_embedders import Encoder, vector_in

LOG = "\n".join(f"Worker {n % 7} finished job {n} without an error." for n in range(1500))
FACT = "I'm allergic to peanuts."


@pytest.fixture(autouse=True)
def _one_step_a_slice(monkeypatch):
    monkeypatch.setattr(worker, "_SLICE_SECONDS", 0)


def rounds(engine, count):
    for _ in range(count):
        engine.runtime.worker._serve_owners()


def told(engine, name, owner):
    chat = engine.session(name, owner=owner)
    chat.add("user", FACT)
    return chat


def test_an_owner_with_many_sessions_takes_one_turn_like_any_other(engine):
    many = [told(engine, f"chat {number}", "busy") for number in range(60)]
    other = told(engine, "chat", "other")
    rounds(engine, 1)
    assert other.memory.facts()
    assert [bool(chat.memory.facts()) for chat in many] == [True] + [False] * 59


def test_a_lively_session_keeps_its_place_in_its_owners_queue(engine):
    lively = told(engine, "lively", "owner")
    for number in range(5):
        told(engine, f"chat {number}", "owner")
    lively.add("assistant", "Noted.")
    rounds(engine, 1)
    assert lively.memory.facts()


def test_a_session_that_is_written_to_during_its_work_goes_to_the_back(engine):
    lively, quiet = told(engine, "lively", "owner"), told(engine, "quiet", "owner")
    jobs = engine.runtime.store.jobs
    [running] = jobs.pending(1)
    lively.add("assistant", "Noted.")
    jobs.settle(running, None)
    assert [job.session.id for job in jobs.pending(9)] == [quiet.id, lively.id]


@pytest.mark.parametrize("owner", ["busy", "other"])
@pytest.mark.parametrize("role", ["user", "doc"])
def test_a_long_text_is_embedded_in_steps_with_others_work_between(open_engine, role, owner):
    encoder = Encoder(1)
    engine = open_engine(embedder=encoder.encode)
    engine.session("log", owner="busy").add(role, LOG)
    chat = told(engine, "chat", owner)
    rounds(engine, 2)
    assert chat.memory.facts()
    assert 0 < sum(len(text) for text in encoder.seen if "Worker" in text) < len(LOG) / 4


def test_steps_give_the_vectors_of_one_go_and_survive_a_dropped_replica(open_engine, tmp_path):
    whole = open_engine(tmp_path / "whole.db", embedder=Encoder(1).encode)
    whole.session("chat").add("doc", LOG[:20_000])
    whole.wait()
    encoder = Encoder(1)
    engine = open_engine(embedder=encoder.encode)
    engine.session("chat").add("doc", LOG[:20_000])
    for _ in range(30):
        rounds(engine, 1)
        engine.runtime.replicas.drop()
        engine.runtime.services.embedder.clear()
    assert np.allclose(vector_in(engine), vector_in(whole), atol=0.005)
    assert len(encoder.seen) == len(set(encoder.seen))


def test_a_text_that_is_edited_halfway_starts_again(open_engine):
    encoder = Encoder(1)
    engine = open_engine(embedder=encoder.encode)
    chat = engine.session("chat")
    node = chat.add("doc", LOG[:20_000])
    rounds(engine, 2)
    chat.edit(node.id, content=LOG[:20_000].replace("Worker", "Runner"))
    rounds(engine, 1)
    assert any(text.startswith("Runner 0 finished job 0 ") for text in encoder.seen)


@pytest.mark.sqlite
def test_a_secret_from_the_middle_of_a_long_message_stays_sealed_in_a_fact(engine, db):
    chat = engine.session("chat")
    chat.add(
        "user",
        f"Please remember that Zq7xK29vLp opens the vault.\n{LOG}\npassword: Zq7xK29vLp\n{LOG}",
    )
    engine.wait()
    assert any("vault" in fact.text for fact in chat.memory.facts())
    assert not any(b"Zq7xK29vLp" in f.read_bytes() for f in Path(db).parent.glob("chat.db*"))
