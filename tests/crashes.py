"""Kills a process that is using a store, and checks what it had been told was stored."""

import itertools
import json
import multiprocessing
import random
import time
import zlib
from contextlib import closing, suppress

from moorline import Engine
from moorline.formats import Upload, import_files
from moorline.store import leases
from moorline.store.probing import damage
from tests.prompts import small_talk

_CITIES = ("Oslo", "Lima", "Perth", "Quito", "Hanoi", "Turin", "Accra")
_CHATS_A_FILE, _ROUNDS_A_CHAT = 3, 5

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload([__name__])


def hashed(texts):
    return [[1.0, *(zlib.crc32(text.encode()) % n for n in (7, 11, 13))] for text in texts]


def _open(db, background=False):
    return Engine(db, embedder=hashed, background=background)


def _said(number):
    return f"Message {number} is for 138{number:08}. " + "Some more words. " * (number % 7 * 40)


class Writes:
    """Single messages, batches and deletions, while background work runs."""

    background = True

    def work(self, engine, owner):
        chat = engine.session("chat", owner=owner)
        for number in itertools.count(step=4):
            yield "kept", chat.add("user", _said(number)).id, _said(number)
            batch = [{"role": "assistant", "content": _said(number + n)} for n in (1, 2, 3)]
            nodes = chat.extend(batch)
            yield from (("kept", node.id, node.content) for node in nodes[1:])
            if number % 5 == 0:
                chat.delete(nodes[0].id)
                yield "deleted", nodes[0].id, ""

    def check(self, engine, owner, acknowledged):
        nodes = engine.session("chat", owner=owner).nodes(deleted=True)
        stored = {node.id: node.content for node in nodes}
        for _, node_id, text in acknowledged:
            assert stored.get(node_id) == text, "an acknowledged write is lost"
        assert len(nodes) % 4 in (0, 1), "a batch is half stored"
        assert all(node.deleted or node.content == _said(n) for n, node in enumerate(nodes))


class Imports:
    background = False

    def chats(self, file):
        first = file * _CHATS_A_FILE
        starts = (chat * _ROUNDS_A_CHAT for chat in range(first, first + _CHATS_A_FILE))
        return [small_talk(_ROUNDS_A_CHAT, start) for start in starts]

    def bring(self, engine, owner, file):
        lines = "\n".join(json.dumps({"messages": chat}) for chat in self.chats(file))
        import_files(engine, Upload(f"{file}.jsonl", lines.encode()), owner=owner)

    def work(self, engine, owner):
        for file in itertools.count():
            self.bring(engine, owner, file)
            yield file

    def check(self, engine, owner, acknowledged):
        def stored():
            return [[node.message for node in s.nodes()] for s in engine.sessions(owner=owner)]

        whole = [chat for file in range(len(acknowledged) + 1) for chat in self.chats(file)]
        found = stored()
        assert all(chat in found for chat in whole[:-_CHATS_A_FILE]), "an import is lost"
        assert all(chat in whole for chat in found), "a conversation is half stored"
        self.bring(engine, owner, len(acknowledged))
        assert sorted(stored(), key=str) == sorted(whole, key=str), "importing again went wrong"


class Jobs:
    """Nearly all of the time goes to facts, summaries and vectors."""

    background = False

    def work(self, engine, owner):
        moves = [{"role": "user", "content": f"I live in {city} now."} for city in _CITIES]
        for number in itertools.count():
            chat = engine.session(f"chat {number}", owner=owner)
            chat.extend([message for move in moves for message in (move, *small_talk(2)[1:])])
            yield chat.name
            engine.wait()

    def check(self, engine, owner, acknowledged):
        engine.wait()
        for name in acknowledged:
            chat = engine.session(name, owner=owner)
            homes = [fact.text for fact in chat.memory.facts(history=True)]
            assert len(homes) == len(_CITIES), "a job ran twice, or never"
            assert all(city in home for city, home in zip(_CITIES, homes, strict=True))
            with chat.replica.read() as replica:
                assert not any(replica.awaiting_vectors()), "a node was never embedded"


ACTIVITIES = {"writes": Writes(), "imports": Imports(), "jobs": Jobs()}


def _run(db, owner, activity, pipe):
    leases.LEASE_SECONDS = 0.3  # so that the check need not wait long for the dead one's jobs
    pipe.send("opening")
    with _open(db, activity.background) as engine:
        for acknowledgement in activity.work(engine, owner):
            pipe.send(acknowledgement)


def crash(db, name, seed):
    """One round. Returns what was acknowledged, which `check` can look for again later."""
    chance, (receiver, sender) = random.Random(seed), _processes.Pipe(duplex=False)
    process = _processes.Process(target=_run, args=(db, f"owner {seed}", ACTIVITIES[name], sender))
    process.start()
    sender.close()
    acknowledged = []
    with closing(receiver):
        try:
            receiver.recv()
            if seed % 10:  # Every tenth is killed as it starts, the first as it makes the store.
                acknowledged.append(receiver.recv())
            deadline = time.monotonic() + chance.uniform(0, 0.25)
            while (left := deadline - time.monotonic()) > 0:
                acknowledged += [receiver.recv()] if receiver.poll(left) else []
        finally:
            process.kill()
            process.join()
        with suppress(EOFError, OSError):
            while True:
                acknowledged.append(receiver.recv())
    check(db, {seed: (name, acknowledged)})
    return acknowledged


def check(db, rounds):
    with _open(db) as engine:
        store = engine.runtime.store
        assert not store.vault.problem and not damage(store.database)
        for seed, (name, acknowledged) in rounds.items():
            ACTIVITIES[name].check(engine, f"owner {seed}", acknowledged)
        engine.wait()
