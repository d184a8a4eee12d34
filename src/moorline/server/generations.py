"""Answers that the server reads to their end and stores, whether or not anyone is listening.

Unfinished text stays in the memory of the process that receives it. Other processes see that
the answer is running, can stop it, and give its text once it is stored.
"""

import re
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from moorline.base_session import BaseSession
from moorline.errors import MoorlineError, NotFoundError
from moorline.graph.node import Node
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Problem
from moorline.server.failures import phrase_of
from moorline.store import answers
from moorline.store.store import Store
from moorline.turn.streaming import ReplyStream

# The question's `seq`, the least that the reply's can be, and a part that makes the id unique.
_ID = re.compile(r"([0-9]{1,9})-([0-9]{1,9})-[0-9a-f]{8}")
_WATCH_SECONDS = 0.25
_KEEP_SECONDS = 60
_STOP_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Ending:
    reply: str | None = None
    error: Phrase | None = None


class Generation:
    """One answer in this process. A thread reads it, and another listens for a stop."""

    def __init__(self, store: Store, shelf: BaseSession, stream: ReplyStream) -> None:
        self._store, self._shelf, self._stream = store, shelf, stream
        with shelf.replica.read() as replica:
            self.id = f"{stream.question.seq}-{len(replica.graph.nodes)}-{secrets.token_hex(4)}"
        self.pieces: list[str] = []
        self.ending: Ending | None = None
        self.ended = threading.Event()
        self._lease = answers.begin(store, shelf.id, self.id)

    def start(self, on_end: Callable[[Ending], None]) -> None:
        self._on_end = on_end
        self._announce()
        for work in (self._read, self._watch):
            threading.Thread(target=work, name="moorline-answer", daemon=True).start()

    def stop(self) -> None:
        with suppress(MoorlineError):
            self._stream.close()

    def _read(self) -> None:
        error = None
        try:
            for piece in self._stream:
                self.pieces.append(piece)
        except Exception as failure:
            error = phrase_of(failure)
        self._end(Ending(self._stream.reply.id if self._stream.reply else None, error))

    def _watch(self) -> None:
        while not self.ended.wait(_WATCH_SECONDS):
            with suppress(MoorlineError):
                if not answers.is_wanted(self._store, self._shelf.id, self.id):
                    self.stop()

    def _end(self, ending: Ending) -> None:
        self._on_end(ending)
        if self._lease:
            self._store.leases.release(self._lease)
        self._announce()
        self.ending = ending
        self.ended.set()

    def _announce(self) -> None:
        """An empty edit moves the session's version, which is what the change feed follows."""
        with suppress(MoorlineError), self._shelf.replica.edit():
            pass


class Generations:
    """All of them, in any process. Every method but `here` blocks."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._running: dict[tuple[str, str], Generation] = {}
        # Only how they ended is kept. The text is read from the store, where it can be deleted.
        self._ended: dict[tuple[str, str], tuple[float, Ending]] = {}
        self._lock = threading.Lock()

    def start(self, shelf: BaseSession, stream: ReplyStream) -> str:
        generation = Generation(self._store, shelf, stream)
        key = shelf.id, generation.id

        def retire(ending: Ending) -> None:
            with self._lock:
                now = time.monotonic()
                fresh = {other: kept for other, kept in self._ended.items() if kept[0] > now}
                self._ended = fresh | {key: (now + _KEEP_SECONDS, ending)}
                del self._running[key]

        self._running[key] = generation
        generation.start(retire)
        return generation.id

    def here(self, shelf: BaseSession, name: str) -> Generation | None:
        """The generation, if it is running in this process."""
        return self._running.get((shelf.id, name))

    def running(self, shelf: BaseSession) -> list[tuple[str, Node, str]]:
        """Each one's id, its question, and the text that is known here."""
        found = []
        for name in answers.running(self._store, shelf.id):
            generation = self.here(shelf, name)
            text = "".join(generation.pieces) if generation else ""
            found.append((name, question_of(shelf, name), text))
        return found

    def outcome(self, shelf: BaseSession, name: str) -> tuple[str, Ending] | None:
        """The stored text and how it ended, or None while it runs."""
        if name in answers.running(self._store, shelf.id):
            return None
        _, ending = self._ended.get((shelf.id, name), (0, None))
        if not ending:
            question, least = question_of(shelf, name), int(name.split("-")[1])
            with shelf.replica.read() as replica:
                replies = [n.id for n in replica.graph.children(question.id) if n.seq >= least]
            ending = Ending(replies[0]) if replies else Ending(error=Problem.ANSWER_LOST())
        return shelf.node(ending.reply).content if ending.reply else "", ending

    def stop(self, shelf: BaseSession, name: str) -> None:
        answers.ask_to_stop(self._store, shelf.id, name)
        if generation := self.here(shelf, name):
            _stop_all([generation])

    def close(self) -> None:
        """Stop this process's, and store what has arrived."""
        _stop_all(list(self._running.values()))


def question_of(shelf: BaseSession, generation: str) -> Node:
    with shelf.replica.read() as replica:
        if (parts := _ID.fullmatch(generation)) and int(parts[1]) < len(replica.graph.nodes):
            return replica.graph.nodes[int(parts[1])]
    raise NotFoundError(Problem.NO_SUCH_GENERATION())


def _stop_all(generations: list[Generation]) -> None:
    for generation in generations:
        generation.stop()
    deadline = time.monotonic() + _STOP_SECONDS
    for generation in generations:
        generation.ended.wait(max(deadline - time.monotonic(), 0))
