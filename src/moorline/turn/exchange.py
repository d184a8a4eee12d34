"""The pipeline. Every door decodes a `Request`, and these steps then run once each, in order:

locate -> gather -> rank -> pack -> encode -> (the model) -> record
"""

import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from moorline.assemble.assembly import assemble
from moorline.assemble.context import Context
from moorline.errors import MoorlineError, NotFoundError, StoreError
from moorline.graph.node import Node
from moorline.phrases.problems import Problem
from moorline.sources.knowledge import UnknownKnowledgeError
from moorline.store.catalog import SessionInfo
from moorline.turn.clients.arrival import Arrival
from moorline.turn.encode import Outgoing, encode, encode_unassembled
from moorline.turn.gather import consult, gathering
from moorline.turn.locate import Location, locate
from moorline.turn.queueing import TurnLease
from moorline.turn.record import Recorder
from moorline.turn.reply import Reply
from moorline.turn.request import Request
from moorline.turn.runtime import Runtime
from moorline.wire import Completion

log = logging.getLogger("moorline")


class Exchange:
    """A request whose prompt is ready, and whose reply is still to come.

    Send `outgoing.body` to the model, and give its answer to `finish`. The session's later
    turns wait until it is closed, so use it as a context manager.
    """

    def __init__(self, runtime: Runtime, request: Request) -> None:
        self._runtime, self._request, self._lease = runtime, request, TurnLease()
        self._arrival = None if request.session else Arrival(runtime, request)
        self._location: Location | None = None
        self._prompt: Context | None = None
        self._recorder: Recorder | None = None
        self._finished = False
        self.failure = ""
        """Why assembly failed, if it did. A client's own messages then go instead."""
        try:
            self.outgoing = self._assembled_or_own()
            """The body for the model, with its size and any notes on it."""
            if (location := self._location) and location.question:
                self._recorder = Recorder(runtime, request, location, self._prompt, self.outgoing)
                self._recorder.note_prompt()
        except BaseException:
            self.close()
            raise

    def _assembled(self) -> Outgoing:
        runtime, request, arrival, lease = self._runtime, self._request, self._arrival, self._lease
        location = arrival.locate(lease) if arrival else locate(runtime, request, lease)
        self._location = location
        if location.repeats:
            return Outgoing(request.body, request.messages, {})
        with runtime.worker.giving_way():
            snippets = consult(runtime, request, location)
            with gathering(runtime, request, location, snippets) as gatherer:
                prompt = assemble(gatherer.gather(), gatherer.budget, gatherer.meter)
            sent = encode(runtime, request, location, prompt)
        self._prompt = replace(prompt, messages=sent.messages, placeholders=sent.placeholders)
        return sent

    def _assembled_or_own(self) -> Outgoing:
        """A client that has its own history can go on without Moorline's prompt."""
        if not self._arrival:
            return self._assembled()
        try:
            if not self._arrival.is_side_call:
                return self._assembled()
        except Exception as error:
            if not self._request.has_own_copy or isinstance(error, UnknownKnowledgeError):
                raise
            log.warning("A request went upstream unassembled: %s", type(error).__name__)
            self.failure = _cause_of(error)
        return encode_unassembled(self._runtime, self._request, self._arrival)

    def finish(self, *completions: Completion, hung_up: bool = False) -> Reply | None:
        """Store the model's answer, one completion for each choice. This closes a client's turn.

        Give none if the model failed, with `hung_up` if the sender left before it answered.
        Returns the first reply, or None if nothing arrived. Raises `StoreError` if the answer
        cannot be stored, unless the sender keeps its own history and so will send it again.
        """
        self._finished = True
        try:
            replies = self._recorder.store(completions) if self._recorder else []
            if self._arrival and self._location:
                answered = any(completion.finish_reason for completion in completions)
                self._arrival.note_outcome(self._location, answered=answered, hung_up=hung_up)
        except Exception as error:
            if not self._arrival:
                raise
            log.warning("A reply could not be stored: %s", type(error).__name__)
            if completions and not self._request.has_own_copy:
                # Freeing the session would wait for the same store, and hold up the error.
                threading.Thread(target=self._lease.release, daemon=True).start()
                raise StoreError(Problem.REPLY_NOT_STORED(cause=_cause_of(error))) from error
            replies = []
        if self._arrival:
            self._lease.release()
        return Reply(replies[0], self._prompt) if replies and self._prompt else None

    def close(self) -> None:
        """Let the session's next turn begin. The question stays stored."""
        if self._arrival and not self._finished:
            self.finish(hung_up=True)
        self._lease.release()

    def claim(self) -> None:
        """Let the calling thread or task write to the session meanwhile, as `with` does."""
        self._lease.claim()

    def __enter__(self) -> Self:
        self.claim()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def context(self) -> Context:
        """The prompt and its trace. Raises `NotFoundError` unless it `is_assembled`."""
        if not self._prompt:
            raise NotFoundError("no prompt was assembled for this request")
        return self._prompt

    @property
    def question(self) -> Node:
        """What the reply will answer. Raises `NotFoundError` if the request was not stored."""
        if not (self._location and self._location.question):
            raise NotFoundError("this request was not stored")
        return self._location.question

    @property
    def is_assembled(self) -> bool:
        """False only for a client's side call, for its `repeats`, and after a `failure`."""
        return self._prompt is not None

    @property
    def session(self) -> SessionInfo | None:
        """The session that the request belongs to, if any."""
        return self._location.replica.info if self._location else None

    @property
    def repeats(self) -> Sequence[Node]:
        """The stored replies to an earlier attempt. Give these again, and do not ask the model."""
        return self._location.repeats if self._location else ()


def _cause_of(error: Exception) -> str:
    # An unforeseen error's words may quote the conversation.
    return error.phrase if isinstance(error, MoorlineError) else type(error).__name__
