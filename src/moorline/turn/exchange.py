"""The pipeline. Every door runs these steps, once each and in this order.

locate -> gather -> rank -> pack -> encode -> (the model) -> record
"""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from moorline.assemble.assembly import assemble
from moorline.assemble.context import Context
from moorline.drift import Drift
from moorline.errors import MoorlineError, NotFoundError, StoreError
from moorline.graph.node import Node
from moorline.phrases.problems import Problem
from moorline.sources.knowledge import UnknownKnowledgeError
from moorline.store.catalog import SessionInfo
from moorline.turn.encode import Outgoing, encode, encode_unassembled
from moorline.turn.gather import Gatherer, consult, gathering
from moorline.turn.locate import Location, locate, unstored
from moorline.turn.queueing import TurnLease
from moorline.turn.record import Recorder
from moorline.turn.reply import Reply
from moorline.turn.request import Request
from moorline.turn.resent.arrival import Arrival
from moorline.turn.retries import request_mark
from moorline.turn.runtime import Runtime
from moorline.wire import Completion, Message, plain

log = logging.getLogger("moorline")

_PREVIEWS_KEPT = 8


class Exchange:
    """A request whose prompt is ready, and whose reply is still to come.

    Send `outgoing.body` to the model, and give its answer to `finish`. Until then, or until
    `close`, the session's later turns wait. It is a context manager.
    """

    def __init__(self, runtime: Runtime, request: Request) -> None:
        self._request, self._lease = request, TurnLease()
        self._arrival = arrival = None if request.session else Arrival(runtime, request)
        self._location: Location | None = None
        self._recorder: Recorder | None = None
        self._prompt: Context | None = None
        self.failure = ""
        """Why assembly failed, if it did. The client's own messages then go instead."""
        try:
            self.outgoing = self._prepare(runtime, request, arrival)
            """The body for the model, with its size and any notes on it."""
            if self._location and self._location.question:
                mark = request_mark(request, arrival.history) if arrival else ""
                self._recorder = Recorder(
                    runtime, request, self._location, self._prompt, self.outgoing, mark
                )
                self._recorder.note_prompt()
        except BaseException:
            self.finish(hung_up=True)
            raise

    def _prepare(self, runtime: Runtime, request: Request, arrival: Arrival | None) -> Outgoing:
        if arrival and arrival.is_side_call:
            return encode_unassembled(runtime, request, arrival)
        try:
            lease, history = self._lease, arrival.history if arrival else None
            location = arrival.locate(lease) if arrival else locate(runtime, request, lease)
            self._location = location
            if location.repeats:
                return Outgoing(request.body, request.messages, {})
            if history:
                stored: list[Message] | None = None if request.wants_history else []
                request = replace(request, system=history.system or stored)
            with runtime.worker.giving_way():
                snippets = consult(runtime, request, location)
                with gathering(runtime, request, location) as gatherer:
                    prompt = _assembled(gatherer, request, snippets)
                outgoing = encode(runtime, request, location, prompt, history)
        except Exception as error:
            if not (arrival and request.keeps_history) or isinstance(error, UnknownKnowledgeError):
                raise
            log.warning("A request went upstream unassembled: %s", type(error).__name__)
            self.failure = _cause_of(error)
            return encode_unassembled(runtime, request, arrival)
        self._prompt = replace(prompt, placeholders=outgoing.placeholders)
        if not arrival:
            self._prompt = replace(self._prompt, messages=outgoing.messages)
        return outgoing

    def finish(self, *completions: Completion, hung_up: bool = False) -> Reply | None:
        """Store the model's answer, one completion for each choice, and close.

        Give none if the model failed, with `hung_up` if the sender left before it answered.
        Returns the first reply, or None if nothing arrived. Raises `StoreError` if the answer
        cannot be stored, unless the sender keeps its own history and so will send it again.
        """
        try:
            replies = self._recorder.store(completions) if self._recorder else []
            if self._arrival and self._location:
                answered = any(completion.finish_reason for completion in completions)
                self._arrival.note_outcome(self._location, answered=answered, hung_up=hung_up)
        except Exception as error:
            if not self._arrival:
                self.close()
                raise
            log.warning("A reply could not be stored: %s", type(error).__name__)
            if completions and not self._request.keeps_history:
                # Freeing the session would wait for the same store, and hold up the error.
                threading.Thread(target=self.close, daemon=True).start()
                raise StoreError(Problem.REPLY_NOT_STORED(cause=_cause_of(error))) from error
            replies = []
        self.close()
        return Reply(replies[0], self._prompt) if replies and self._prompt else None

    def close(self) -> None:
        """Let the session's next turn begin. The question stays stored."""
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


@dataclass(slots=True)
class _Previews:
    state: object = None
    by_request: dict[str, Context] = field(default_factory=dict)


def preview(runtime: Runtime, request: Request) -> Context:
    """The prompt that an application's request would get. Nothing is stored."""
    with runtime.worker.giving_way():
        location = unstored(runtime, request)
        snippets = consult(runtime, request, location)
        with gathering(runtime, request, location) as gatherer:
            previews, state = location.replica.derived(_Previews), gatherer.state()
            if previews.state != state or len(previews.by_request) >= _PREVIEWS_KEPT:
                previews.state, previews.by_request = state, {}
            asked = repr((request, location.question and location.question.at.date()))
            known = None if snippets else previews.by_request.get(asked)
            prompt = known or _assembled(gatherer, request, snippets)
            # One that was made without the embedder would be stale as soon as that is there.
            if not (snippets or gatherer.question.lacked_embedder):
                previews.by_request[asked] = prompt
        outgoing = encode(runtime, request, location, prompt, None)
    messages = list(map(plain, outgoing.messages))
    return replace(prompt, messages=messages, placeholders=outgoing.placeholders)


def judge_drift(runtime: Runtime, request: Request) -> Drift:
    """The verdict that an application's question would get. Nothing is stored."""
    location = unstored(runtime, request)
    with runtime.worker.giving_way(), gathering(runtime, request, location) as gatherer:
        return gatherer.question.drift()


def _assembled(gatherer: Gatherer, request: Request, snippets: Sequence[Node]) -> Context:
    gathered = gatherer.gather(snippets)
    prompt = assemble(gathered, gatherer.budget, gatherer.meter, verbatim=not request.wants_history)
    return prompt if prompt.verdict else replace(prompt, verdict=gatherer.question.drift)


def _cause_of(error: Exception) -> str:
    # An unforeseen error's words may quote the conversation.
    return error.phrase if isinstance(error, MoorlineError) else type(error).__name__
