"""One request and its reply: what to send upstream, and what to keep of the answer."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from moorline.assemble.context import Context
from moorline.assemble.turns import deliverable
from moorline.assemble.wording import ENGLISH
from moorline.errors import MoorlineError, StoreError
from moorline.graph.messages import Message, is_empty
from moorline.graph.node import Node
from moorline.histories.cache_marks import drop_old_marks
from moorline.histories.history import Chat, History, digest_of
from moorline.histories.locating import UNANSWERED, Locator, Place
from moorline.histories.pasted import without_pasted
from moorline.histories.planning import plan_for
from moorline.histories.recording import TakenError, record
from moorline.histories.side_calls import is_side_call
from moorline.histories.withholding import withheld
from moorline.live.replica import Replica
from moorline.llm import Completion, Window
from moorline.runtime import Runtime
from moorline.session import Session
from moorline.store.vault import restored
from moorline.text.sizes import REPLY_OVERHEAD, data_tokens, message_tokens
from moorline.turns.prompting import Target
from moorline.turns.queueing import take_turn
from moorline.turns.turn import Turn

log = logging.getLogger("moorline")

_LONG_HISTORY = 100
_MASKED_FIELDS = ("user", "safety_identifier", "prediction")


@dataclass
class Exchange:
    """Get one from `prepare`, send what `request` gives, and call `finish` however that ends."""

    runtime: Runtime
    messages: list[Message]
    """The client's own list, if nothing in it had to change."""
    window: Window | None
    placeholders: dict[str, str] = field(default_factory=dict)
    session: Session | None = None
    question: Node | None = None
    turn: Turn | None = None
    """None for a side call, and where assembly failed."""
    failure: str = ""
    tokens_before: int = 0
    tokens_after: int = 0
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

    def finish(self, completions: Sequence[Completion]) -> None:
        """Store each choice. It never raises, since the client is owed its answer regardless."""
        with self.cleanup:
            if not (self.session and self.question):
                return
            calibrate = self._is_counted_whole()
            try:
                for number, completion in enumerate(completions):
                    self._keep(self.session, self.question, completion, calibrate and not number)
                if len(completions) > 1:  # Now a repeat, the first becomes what new turns follow.
                    self._keep(self.session, self.question, completions[0], calibrate=False)
                if not any(completion.finish_reason for completion in completions):
                    with self.session.replica.edit() as editor:
                        editor.note_progress(**{UNANSWERED: self.question.id})
            except Exception as error:
                log.warning("A reply could not be stored: %s", type(error).__name__)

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
            repeated = next((n for n in same if not (whole and n.metadata.get("partial"))), None)
        if repeated:
            with session.replica.edit() as editor:
                editor.update(head=repeated.id)
        elif self.turn:
            self.turn.finish(completion, calibrate=calibrate)
        elif whole or not is_empty(message):
            metadata = {} if whole else {"partial": True}
            session.add(**message, parent=question.id, metadata=metadata)


def prepare(runtime: Runtime, chat: Chat, window: Window | None) -> Exchange:
    """Record a request's history, and work out what to send for it.

    Whatever fails, the client's messages go instead. This raises only where sending them could
    leak something: the store cannot be read for what was deleted, or it has lost its key.
    """
    problem = runtime.store.vault.problem
    if problem and runtime.store.catalog(chat.owner).withholds_messages():
        raise StoreError(f"deleted messages cannot be recognised and held back: {problem}")
    _embed_meanwhile(runtime, chat)
    history = History(chat.messages, runtime.store.vault)
    exchange = Exchange(runtime, chat.messages, window)
    aside = not len(history) or is_side_call(chat, history)
    with runtime.worker.giving_way(), ExitStack() as on_error:
        on_error.enter_context(exchange.cleanup)
        if not aside:
            try:
                _assemble(exchange, chat, history)
            except Exception as error:
                exchange.turn, exchange.failure = None, _cause(error)
        if not exchange.turn:
            _pass_through(exchange, chat, history, aside)
        on_error.pop_all()
    return exchange


def _assemble(exchange: Exchange, chat: Chat, history: History) -> None:
    runtime, window = exchange.runtime, exchange.window
    target = Target(chat.model, window.tokens if window else None, chat.reserve)
    session, nodes = _record(exchange, chat, history)
    exchange.session, exchange.question = session, nodes[-1]
    plan = plan_for(runtime, session.replica, chat, history, nodes, target)
    exchange.turn = turn = session.begin(
        None,
        replace(plan.target, verbatim=not chat.only_new),
        focus=nodes[-1].id,
        system=history.system or (None if chat.only_new else []),
        tools=chat.tools,
        budget=plan.budget,
        policy=plan.policy,
    )
    context = turn.context
    exchange.tokens_before = context.trace.history_tokens if chat.only_new else plan.sent_tokens
    if _is_as_sent(chat, context, nodes):
        shown = {piece.node.id: piece.node for piece in context.trace.layout.pieces}
        place = Place(known=[shown.get(node.id, node) for node in nodes])
        exchange.messages = withheld(history, place, runtime.store.vault)
        exchange.tokens_after = exchange.tokens_before
        _mask(exchange, session.replica)
        return
    exchange.messages, exchange.placeholders = context.messages, context.placeholders
    exchange.tokens_after = context.tokens
    drop_old_marks(exchange.messages, chat.messages)
    if context.messages[-1]["role"] == "assistant" != history.roles[-1]:
        # The question itself was deleted, and models refuse to answer their own reply.
        exchange.messages = [*context.messages, {"role": "user", "content": ENGLISH.deleted}]


def _embed_meanwhile(runtime: Runtime, chat: Chat) -> None:
    """Recall will want the question's vector, which another core can make during the match."""
    embedder = runtime.services.embedder
    if not embedder or chat.tools or chat.aside or len(chat.messages) < _LONG_HISTORY:
        return
    if isinstance(question := chat.messages[-1].get("content"), str) and question.strip():
        embedder.expect(question)


def _record(exchange: Exchange, chat: Chat, history: History) -> tuple[Session, list[Node]]:
    runtime = exchange.runtime
    if chat.only_new and chat.name:
        # It follows the newest message, so it waits for any reply that is being made.
        catalog = runtime.store.catalog(chat.owner)
        info = catalog.find(chat.name, user=chat.user, credential=chat.credential)
        if lease := take_turn(runtime.replicas.of(info or catalog.create(chat.identity))):
            exchange.cleanup.callback(runtime.store.leases.release, lease)
    while True:
        place = Locator(runtime, chat, history).locate()
        with suppress(TakenError):
            replica, nodes = record(runtime, chat, history, place)
            return Session(runtime, replica.info), nodes


def _is_as_sent(chat: Chat, context: Context, nodes: list[Node]) -> bool:
    """Whether assembly did no more than tidy, in which case the client's own shape is safer."""
    layout = context.trace.layout
    if not layout.only_whole_turns:
        return False
    shown = {piece.node.id for piece in layout.pieces}
    if chat.only_new and shown - {node.id for node in nodes}:
        return False
    if not all(node.sendable for node in nodes):
        return False
    # A window opens at a question, and a client that trims its history may open anywhere.
    first = next((at for at, node in enumerate(nodes) if node.role == "user"), 0)
    wanted = nodes[first:] if nodes[0].parent else nodes
    return all(node.id in shown for node in deliverable(wanted))


def _pass_through(exchange: Exchange, chat: Chat, history: History, aside: bool) -> None:
    runtime, place = exchange.runtime, Place()
    if history.past or (chat.name and len(history)):
        place = Locator(runtime, chat, history).locate()
    exchange.messages = withheld(history, place, runtime.store.vault)
    if aside:
        exchange.messages = without_pasted(runtime.store, chat, exchange.messages)
    with suppress(AttributeError, TypeError):  # A malformed message has no size.
        exchange.tokens_before = exchange.tokens_after = _tokens(runtime, chat, chat.messages)
        if exchange.messages is not chat.messages:
            exchange.tokens_after = _tokens(runtime, chat, exchange.messages)
    _mask(exchange, place.replica)


def _mask(exchange: Exchange, replica: Replica | None) -> None:
    """A session knows the values that were said in it earlier, and so their echoes."""
    if not exchange.runtime.settings.mask_upstream:
        return
    vault, found = exchange.runtime.store.vault, exchange.placeholders
    with replica.lock if replica else nullcontext():
        masked = vault.mask(exchange.messages, found, replica.known if replica else None)
    if found:
        exchange.messages = masked


def _tokens(runtime: Runtime, chat: Chat, messages: list[Message]) -> int:
    count = runtime.services.analyse.count
    tools = data_tokens(chat.tools, count) if chat.tools else 0
    return sum(message_tokens(message, count) for message in messages) + tools + REPLY_OVERHEAD


def _cause(error: Exception) -> str:
    # An unforeseen error's words may quote the conversation.
    cause = str(error) if isinstance(error, MoorlineError) else type(error).__name__
    log.warning("A request went upstream unassembled: %s", type(error).__name__)
    return cause
