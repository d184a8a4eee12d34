"""Answers that the server reads to their end and stores, whether or not anyone is listening.

Unfinished text stays in the memory of the process that receives it. Other processes see that
the answer is running, can stop it, and give its text once it is stored.
"""

import re
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from moorline.errors import MoorlineError, NotFoundError
from moorline.graph.node import Node
from moorline.live.replica import Replica
from moorline.server.failures import explain
from moorline.shelf import Shelf
from moorline.store import answers
from moorline.turns.streaming import ReplyStream

# The question's `seq`, the least that the reply's can be, and a part that makes the id unique.
_ID = re.compile(r"([0-9]{1,9})-([0-9]{1,9})-[0-9a-f]{8}")
_WATCH_SECONDS = 0.25
_KEEP_SECONDS = 60
_CLOSE_SECONDS = 2
_LOST = "The answer ended before any of it was stored. Try again."


@dataclass(frozen=True, slots=True)
class Ending:
    reply: str | None = None
    error: str | None = None


@dataclass(slots=True)
class Generation:
    id: str
    session: str
    pieces: list[str] = field(default_factory=list)
    ending: Ending | None = None
    ended: threading.Event = field(default_factory=threading.Event)
    stream: ReplyStream | None = None


class Generations:
    """Its methods block."""

    def __init__(self) -> None:
        self._running: dict[str, Generation] = {}
        self._ended: dict[tuple[str, str], tuple[float, Ending]] = {}
        self._lock = threading.Lock()

    def start(self, shelf: Shelf, stream: ReplyStream) -> Generation:
        replica = shelf.replica
        with replica.read():
            name = f"{stream.question.seq}-{len(replica.graph.nodes)}-{secrets.token_hex(4)}"
        generation = Generation(name, shelf.id, stream=stream)
        lease = answers.begin(replica.services.store, shelf.id, name)
        self._running[name] = generation
        for work in (self._read, self._watch):
            arguments = (generation, stream, replica, lease)
            threading.Thread(target=work, args=arguments, daemon=True).start()
        _announce(replica)
        return generation

    def here(self, shelf: Shelf, name: str) -> Generation | None:
        """The generation, if it is running in this process."""
        generation = self._running.get(name)
        return generation if generation and generation.session == shelf.id else None

    def running(self, shelf: Shelf) -> list[tuple[str, Node, str]]:
        """In any process: each one's id, its question, and the text that is known here."""
        found = []
        for name in answers.running(shelf.replica.services.store, shelf.id):
            generation = self.here(shelf, name)
            text = "".join(generation.pieces) if generation else ""
            found.append((name, self.question(shelf, name), text))
        return found

    def question(self, shelf: Shelf, name: str) -> Node:
        with shelf.replica.read() as replica:
            if (parts := _ID.fullmatch(name)) and int(parts[1]) < len(replica.graph.nodes):
                return replica.graph.nodes[int(parts[1])]
        raise NotFoundError("this session has no such generation")

    def outcome(self, shelf: Shelf, name: str) -> tuple[str, Ending] | None:
        """The stored text and how it ended, or None while it runs."""
        if name in answers.running(shelf.replica.services.store, shelf.id):
            return None
        _, ending = self._ended.get((shelf.id, name), (0, None))
        if not ending:
            question, least = self.question(shelf, name), int(name.split("-")[1])
            with shelf.replica.read() as replica:
                replies = [n.id for n in replica.graph.children(question.id) if n.seq >= least]
            ending = Ending(replies[0]) if replies else Ending(error=_LOST)
        return shelf.node(ending.reply).content if ending.reply else "", ending

    def stop(self, shelf: Shelf, name: str) -> None:
        self.question(shelf, name)
        answers.ask_to_stop(shelf.replica.services.store, shelf.id, name)
        if generation := self.here(shelf, name):
            if generation.stream:
                generation.stream.close()
            generation.ended.wait(_CLOSE_SECONDS)

    def close(self) -> None:
        """Stop them all, and store what has arrived."""
        running, deadline = list(self._running.values()), time.monotonic() + _CLOSE_SECONDS
        for generation in running:
            with suppress(MoorlineError):
                if generation.stream:
                    generation.stream.close()
        for generation in running:
            generation.ended.wait(max(deadline - time.monotonic(), 0))

    def _read(
        self, generation: Generation, stream: ReplyStream, replica: Replica, lease: str | None
    ) -> None:
        error = None
        try:
            for piece in stream:
                generation.pieces.append(piece)
        except Exception as failure:
            error = explain(failure)[1].message
        reply = stream.reply.id if stream.reply else None
        self._end(generation, Ending(reply, error), replica, lease)

    def _watch(
        self, generation: Generation, stream: ReplyStream, replica: Replica, lease: str | None
    ) -> None:
        """Heeds a stop asked of another process, and the deletion of the session."""
        while not generation.ended.wait(_WATCH_SECONDS):
            with suppress(MoorlineError):
                if answers.running(replica.services.store, generation.session).get(generation.id):
                    continue
                stream.close()
                # A call that has had no response yet cannot be interrupted, only disowned.
                if not generation.pieces and not generation.ended.wait(_WATCH_SECONDS):
                    self._end(generation, Ending(), replica, lease)

    def _end(
        self, generation: Generation, ending: Ending, replica: Replica, lease: str | None
    ) -> None:
        with self._lock:
            if not self._running.pop(generation.id, None):
                return
            now = time.monotonic()
            self._ended = {key: kept for key, kept in self._ended.items() if kept[0] > now}
            self._ended[generation.session, generation.id] = now + _KEEP_SECONDS, ending
        if lease:
            replica.services.store.leases.release(lease)
        _announce(replica)
        generation.ending = ending
        generation.ended.set()


def _announce(replica: Replica) -> None:
    """An empty edit moves the version, which is what the change feed follows."""
    with suppress(MoorlineError), replica.edit():
        pass
