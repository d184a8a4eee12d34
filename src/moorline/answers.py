"""Answers that are read to their end and stored, whether or not anyone is listening.

Unfinished text stays in the memory of the process that receives it. Other processes see that
the answer is running, can stop it, and give its text once it is stored.
"""

import re
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from moorline.base_session import BaseSession
from moorline.errors import MoorlineError, NotFoundError
from moorline.failures import phrase_of
from moorline.graph.node import Node
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Problem
from moorline.store import answers
from moorline.store.store import Store
from moorline.turn.streaming import ReplyStream

# An id is the question's `seq`, the number of nodes when the answer began, and a random part.
_ID = re.compile(r"([0-9]{1,9})-([0-9]{1,9})-[0-9a-f]{8}")
_WATCH_SECONDS = 0.25
_KEEP_SECONDS = 60
_STOP_SECONDS = 2


@dataclass(frozen=True, slots=True)
class Ending:
    reply: str | None = None
    """The id of the stored reply, if any text arrived."""
    error: Phrase | None = None


@dataclass(slots=True)
class Answer:
    id: str
    question: Node
    pieces: list[str] = field(default_factory=list)
    """The text that this process knows of."""
    ending: Ending | None = None
    """None while it runs."""
    live: bool = False
    """Whether `pieces` and `ending` fill in by themselves. If not, call `Answers.get` again."""


@dataclass(frozen=True, slots=True)
class _Reading:
    session: BaseSession
    answer: Answer
    stream: ReplyStream
    lease: str | None
    ended: threading.Event = field(default_factory=threading.Event)

    def stop(self) -> None:
        with suppress(MoorlineError):
            self.stream.close()

    def announce(self) -> None:
        """Raise the session's version with an empty edit, so that its watchers look again."""
        with suppress(MoorlineError), self.session.replica.edit():
            pass


class Answers:
    """The answers that run in the background, in any process. Get it from `Engine.answers`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._readings: dict[tuple[str, str], _Reading] = {}
        # Only how they ended is kept. The text is read from the store, where it can be deleted.
        self._ended: dict[tuple[str, str], tuple[float, Ending]] = {}
        self._lock = threading.Lock()

    def start(self, session: BaseSession, stream: ReplyStream) -> Answer:
        """Have a thread read `stream`, from `session.stream`, and return its answer at once."""
        with session.replica.read() as replica:
            answer_id = f"{stream.question.seq}-{len(replica.graph.nodes)}-{secrets.token_hex(4)}"
        answer = Answer(answer_id, stream.question, live=True)
        lease = answers.begin(self._store, session.id, answer_id)
        reading = self._readings[session.id, answer_id] = _Reading(session, answer, stream, lease)
        reading.announce()
        for work in (self._read, self._watch):
            threading.Thread(None, work, "moorline-answer", [reading], daemon=True).start()
        return answer

    def running(self, session: BaseSession) -> list[Answer]:
        """Return the session's unfinished answers. Those of other processes have no text."""
        return [self._known(session, each) for each in answers.running(self._store, session.id)]

    def get(self, session: BaseSession, answer_id: str) -> Answer:
        """Return an answer, running or ended. Raises `NotFoundError` for an unknown id."""
        answer = self._known(session, answer_id)
        if answer.live or answer_id in answers.running(self._store, session.id):
            return answer
        _, ending = self._ended.get((session.id, answer_id), (0, None))
        if not ending:
            nodes_before = int(answer_id.split("-")[1])
            replies = [n.id for n in session.children(answer.question.id) if n.seq >= nodes_before]
            ending = Ending(replies[0]) if replies else Ending(error=Problem.ANSWER_LOST())
        pieces = [session.node(ending.reply).content] if ending.reply else []
        return Answer(answer_id, answer.question, pieces, ending)

    def stop(self, session: BaseSession, answer_id: str) -> None:
        """Stop an answer, and store what has arrived. Raises `NotFoundError` for an unknown id."""
        self._known(session, answer_id)
        answers.ask_to_stop(self._store, session.id, answer_id)
        if reading := self._readings.get((session.id, answer_id)):
            _stop([reading])

    def stop_all(self) -> None:
        """Stop those that this engine started, and store what has arrived."""
        _stop(list(self._readings.values()))

    def _known(self, session: BaseSession, answer_id: str) -> Answer:
        if reading := self._readings.get((session.id, answer_id)):
            return reading.answer
        with session.replica.read() as replica:
            if (parts := _ID.fullmatch(answer_id)) and int(parts[1]) < len(replica.graph.nodes):
                return Answer(answer_id, replica.graph.nodes[int(parts[1])])
        raise NotFoundError(Problem.NO_SUCH_GENERATION())

    def _read(self, reading: _Reading) -> None:
        answer, stream, error = reading.answer, reading.stream, None
        try:
            for piece in stream:
                answer.pieces.append(piece)
        except Exception as failure:
            error = phrase_of(failure)
        ending = Ending(stream.reply.id if stream.reply else None, error)
        with self._lock:
            key, now = (reading.session.id, answer.id), time.monotonic()
            fresh = {other: kept for other, kept in self._ended.items() if kept[0] > now}
            self._ended = fresh | {key: (now + _KEEP_SECONDS, ending)}
            del self._readings[key]
        if reading.lease:
            self._store.leases.release(reading.lease)
        reading.announce()
        answer.ending = ending
        reading.ended.set()

    def _watch(self, reading: _Reading) -> None:
        while not reading.ended.wait(_WATCH_SECONDS):
            with suppress(MoorlineError):
                if not answers.is_wanted(self._store, reading.session.id, reading.answer.id):
                    reading.stop()


def _stop(readings: list[_Reading]) -> None:
    for reading in readings:
        reading.stop()
    deadline = time.monotonic() + _STOP_SECONDS
    for reading in readings:
        reading.ended.wait(max(deadline - time.monotonic(), 0))
