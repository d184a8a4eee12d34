"""One request and its reply: what to send upstream, and what to keep of the answer."""

import logging
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from moorline.errors import MoorlineError, StoreError
from moorline.graph.node import Node
from moorline.histories.history import Chat
from moorline.histories.retries import REQUEST, Attempt
from moorline.llm import ModelWindow
from moorline.runtime import Runtime
from moorline.session import Session
from moorline.store.arguments import message_node
from moorline.store.digests import digest_of
from moorline.text.placeholders import restored
from moorline.turn.exchange import Turn
from moorline.wire import Completion, Message, is_empty

log = logging.getLogger("moorline")

_MASKED_FIELDS = ("user", "safety_identifier", "prediction")


@dataclass
class Exchange:
    """Get one from `prepare`, send what `request` gives, and call `finish` however that ends."""

    runtime: Runtime
    chat: Chat
    messages: list[Message]
    """The client's own list, if nothing in it had to change."""
    window: ModelWindow | None
    placeholders: dict[str, str] = field(default_factory=dict)
    session: Session | None = None
    question: Node | None = None
    turn: Turn | None = None
    """None for a side call, for a repeat, and where assembly failed."""
    repeats: Sequence[Node] = ()
    """The stored replies to an earlier attempt, which are given again. Nothing goes upstream."""
    failure: str = ""
    notes: list[str] = field(default_factory=list)
    tokens_before: int = 0
    tokens_after: int = 0
    request_mark: str = ""
    attempt: Attempt = field(default_factory=Attempt)
    head_before: str | None = None
    """The message that the request's own turns follow."""
    cleanup: ExitStack = field(default_factory=ExitStack)

    def request(self, body: dict[str, Any]) -> dict[str, Any]:
        """What goes upstream for a client's request: the same object, if nothing has to change."""
        changes: dict[str, Any] = {"messages": self.messages}
        if self.runtime.settings.mask_upstream:
            for name in body.keys() & _MASKED_FIELDS:
                changes[name] = self.runtime.store.vault.mask(body[name], self.placeholders)
        # Only the usage shows that such a server has dropped part of a prompt.
        if self.window and self.window.truncates and body.get("stream"):
            options = body.get("stream_options") or {}
            if isinstance(options, dict) and not options.get("include_usage"):
                changes["stream_options"] = options | {"include_usage": True}
        if any(value != body.get(name) for name, value in changes.items()):
            body = body | changes
        if self.turn:
            with suppress(MoorlineError):
                self.turn.capture(body)
        return body

    def finish(self, completions: Sequence[Completion], *, hung_up: bool = False) -> None:
        """Store each choice.

        If that fails, a client that keeps its own history will send the reply back, and is owed it
        regardless. For any other the reply would be lost, so this raises a `MoorlineError`.
        """
        with self.cleanup:
            if not (self.session and self.question):
                return
            try:
                self._keep_all(self.session, self.question, completions, hung_up)
            except Exception as error:
                log.warning("A reply could not be stored: %s", type(error).__name__)
                if self.chat.only_new and completions:
                    # Freeing the session would wait for the same store, and hold up the error.
                    threading.Thread(target=self.cleanup.pop_all().close, daemon=True).start()
                    raise StoreError(f"the reply could not be stored: {cause_of(error)}") from error

    def _keep_all(
        self, session: Session, question: Node, completions: Sequence[Completion], hung_up: bool
    ) -> None:
        calibrate = self._is_counted_whole()
        for number, completion in enumerate(completions):
            self._keep(session, question, completion, calibrate and not number)
        if len(completions) > 1:  # With several choices, later turns continue from the first.
            self._keep(session, question, completions[0], calibrate=False)
        if any(completion.finish_reason for completion in completions):
            self.attempt.unanswered = False
            return
        with session.replica.edit() as editor:
            editor.note_progress(unanswered=question.id)
            unsent = hung_up or self.chat.idempotency_key
            if unsent and self.chat.wants_history and editor.info.head == question.id:
                # The client has given it up or will send it again, so it stays off the path.
                editor.update(head=self.head_before)

    def _is_counted_whole(self) -> bool:
        """Whether the upstream's count is of the very prompt that the trace describes."""
        if self.window and self.window.truncates and 2 * self.tokens_after > self.window.tokens:
            return False
        return bool(self.turn and self.turn.context.tokens == self.tokens_after)

    def _keep(
        self, session: Session, question: Node, completion: Completion, calibrate: bool
    ) -> None:
        message = restored(completion.message, self.placeholders) | {"role": "assistant"}
        digest, whole = digest_of(message, self.runtime.store.vault), completion.finish_reason
        with session.replica.read() as replica:
            same = (node for node in replica.graph.children(question.id) if node.digest == digest)
            repeated = next((node for node in same if self._stands_for(node, completion)), None)
        marks: dict[str, Any] = {REQUEST: self.request_mark} if self.request_mark else {}
        if repeated:
            with session.replica.edit() as editor:
                editor.update(head=repeated.id)
        elif self.turn:
            self.turn.finish(completion, calibrate=calibrate, metadata=marks)
        elif whole or not is_empty(message):
            marks |= {"finish_reason": whole} if whole else {"partial": True}
            with session.replica.edit() as editor:
                reply = message_node(message, metadata=marks)
                editor.add(replace(reply, parent=question.id, firsthand=True))

    def _stands_for(self, stored: Node, completion: Completion) -> bool:
        """Whether a stored reply with the same words makes a second one needless."""
        if completion.finish_reason and stored.metadata.get("partial"):
            return False
        return not stored.sendable or self.request_mark in ("", stored.metadata.get(REQUEST))


def cause_of(error: Exception) -> str:
    # An unforeseen error's words may quote the conversation.
    return str(error) if isinstance(error, MoorlineError) else type(error).__name__
