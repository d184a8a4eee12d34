"""Records a request's history, and works out what to send for it."""

import logging
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace

from moorline.assemble.context import Context
from moorline.assemble.turns import deliverable
from moorline.assemble.wording import ENGLISH
from moorline.errors import StoreError
from moorline.graph.node import Node
from moorline.histories.exchange import Exchange, cause_of
from moorline.histories.history import Chat, History, is_system, readable_text
from moorline.histories.locating import Locator, Place
from moorline.histories.pasted import Pastes
from moorline.histories.planning import plan_for
from moorline.histories.recording import TakenError, record
from moorline.histories.retries import attempt_at, request_mark
from moorline.histories.sharing import confines_of, notes_on
from moorline.histories.side_calls import is_side_call
from moorline.histories.withholding import substitutes, without_altered
from moorline.llm import ModelWindow
from moorline.runtime import Runtime
from moorline.session import Session
from moorline.sources.knowledge import UnknownKnowledgeError, require_knowledge
from moorline.store.replica import Replica
from moorline.turn.prompting import Target
from moorline.turn.queueing import take_turn
from moorline.wire import REPLY_OVERHEAD, Message, data_tokens, drop_old_marks, message_tokens

log = logging.getLogger("moorline")

_LONG_HISTORY = 100
_WITHHELD = "Text that was deleted, muted or edited in Moorline was left out."
_STARTED_AFRESH = (
    "Another chat began the same way, so what was changed on the canvas does not apply. "
    "Name the session."
)


def prepare(runtime: Runtime, chat: Chat, window: ModelWindow | None) -> Exchange:
    """Whatever fails, the client's own messages go instead, unless that could leak or lose.

    It raises if the store cannot tell what was deleted, if a knowledge base does not exist, and on
    any failure where the client sends only its new turns.
    """
    _require_key(runtime, chat)
    _embed_meanwhile(runtime, chat)
    pastes = Pastes(runtime.store, chat)
    history = History(_with_clean_system(chat.messages, pastes), runtime.store.vault)
    exchange = Exchange(runtime, chat, history.messages, window)
    aside = not len(history) or is_side_call(chat, history, pastes)
    if chat.knowledge and not aside:
        with suppress(StoreError):  # Assembly fails on that too, and is dealt with below.
            require_knowledge(runtime.store, chat.identity, chat.knowledge)
    with ExitStack() as on_error:
        on_error.enter_context(exchange.cleanup)
        if not aside:
            try:
                _assemble(exchange, history, pastes)
            except Exception as error:
                if chat.only_new or isinstance(error, UnknownKnowledgeError):
                    exchange.finish((), hung_up=True)
                    raise
                log.warning("A request went upstream unassembled: %s", type(error).__name__)
                exchange.turn, exchange.failure = None, cause_of(error)
        if not (exchange.turn or exchange.repeats):
            _pass_through(exchange, history, pastes, aside)
        on_error.pop_all()
    return exchange


def _require_key(runtime: Runtime, chat: Chat) -> None:
    if not (problem := runtime.store.vault.problem):
        return
    if chat.only_new:
        raise StoreError(f"the history cannot be supplied: {problem}")
    if runtime.store.catalog(chat.owner).withholds_messages():
        raise StoreError(f"deleted messages cannot be recognised and held back: {problem}")


def _embed_meanwhile(runtime: Runtime, chat: Chat) -> None:
    """Recall will want the question's vector, which another core can make during the match."""
    embedder = runtime.services.embedder
    if not embedder or chat.tools or chat.aside or len(chat.messages) < _LONG_HISTORY:
        return
    if isinstance(question := chat.messages[-1].get("content"), str) and question.strip():
        embedder.expect(question)


def _with_clean_system(messages: list[Message], pastes: Pastes) -> list[Message]:
    """Some clients keep the chat in the system prompt."""
    cleaned = [
        pastes.cleaned(m)
        if is_system(m) and pastes.quotes_withheld(readable_text(m), alone=True)
        else m
        for m in messages
    ]
    return messages if cleaned == messages else cleaned


def _assemble(exchange: Exchange, history: History, pastes: Pastes) -> None:
    runtime, chat, window = exchange.runtime, exchange.chat, exchange.window
    exchange.request_mark = request_mark(chat, history)
    if chat.wants_history:
        _queue(exchange, history)
    with runtime.worker.giving_way():
        if not (nodes := _record(exchange, history, pastes)):
            return
        session = exchange.session
        assert session
        target = Target(chat.model, window.tokens if window else None, chat.reserve)
        plan = plan_for(runtime, session.replica, chat, history, nodes, target)
        exchange.turn = turn = session.begin(
            None,
            replace(plan.target, verbatim=not chat.wants_history),
            focus=nodes[-1].id,
            system=history.system or (None if chat.wants_history else []),
            tools=chat.tools,
            budget=plan.budget,
            policy=plan.policy,
            confines=confines_of(chat, session.replica, nodes),
        )
    context = turn.context
    exchange.notes += [*context.trace.notes, *notes_on(chat, bool(history.past))]
    whole = context.trace.history_tokens
    exchange.tokens_before = whole if chat.wants_history else plan.sent_tokens
    if _is_as_sent(chat, context, nodes):
        layout = context.trace.layout
        shown = layout.whole_path or [piece.node for piece in layout.pieces]
        # They may have been edited since they were located.
        edited = {node.id: node for node in (*nodes, *shown) if node.version > 1}
        latest = {at: edited[node.id] for at, node in enumerate(nodes) if node.id in edited}
        exchange.messages = without_altered(history, latest)
        exchange.tokens_after = exchange.tokens_before
        _mask(exchange, session.replica)
        return
    exchange.messages, exchange.placeholders = context.messages, context.placeholders
    exchange.tokens_after = context.tokens
    drop_old_marks(exchange.messages, chat.messages)
    if context.messages[-1]["role"] == "assistant" != history.roles[-1]:
        # The question itself was deleted, and models refuse to answer their own reply.
        exchange.messages = [*context.messages, {"role": "user", "content": ENGLISH.deleted}]


def _queue(exchange: Exchange, history: History) -> None:
    """New turns follow the newest message, so they wait for any reply that is being made."""
    runtime, chat = exchange.runtime, exchange.chat
    exchange.attempt = attempt_at(chat, history)
    if not chat.retried:
        exchange.attempt.unanswered = True
    catalog = runtime.store.catalog(chat.owner)
    info = catalog.find(chat.name, user=chat.user, credential=chat.credential)
    if lease := take_turn(runtime.replicas.of(info or catalog.create(chat.identity))):
        exchange.cleanup.callback(runtime.store.leases.release, lease)


def _record(exchange: Exchange, history: History, pastes: Pastes) -> list[Node]:
    """A node for each turn; none if the request has been answered before."""
    runtime, chat = exchange.runtime, exchange.chat
    while True:
        place = Locator(runtime, chat, history).locate()
        if place.replica and place.answers:
            exchange.session, exchange.repeats = Session(runtime, place.replica.info), place.answers
            exchange.attempt.unanswered = False
            return []
        with suppress(TakenError):
            held = substitutes(runtime.store, chat, history, place, pastes)
            replica, nodes = record(runtime, chat, history, place, held)
            exchange.session, exchange.question = Session(runtime, replica.info), nodes[-1]
            exchange.notes = [_WITHHELD] if held else []
            exchange.notes += [_STARTED_AFRESH] if place.passed_over else []
            exchange.head_before = nodes[min(history.past, len(nodes) - 1)].parent
            return nodes


def _is_as_sent(chat: Chat, context: Context, nodes: list[Node]) -> bool:
    """Whether assembly did no more than tidy, in which case the client's own shape is safer."""
    layout = context.trace.layout
    if len(layout.whole_path) == len(nodes):
        return True
    if not layout.only_whole_turns:
        return False
    shown = {piece.node.id for piece in layout.pieces}
    if chat.wants_history and shown - {node.id for node in nodes}:
        return False
    if not all(node.sendable for node in nodes):
        return False
    # A window opens at a question, and a client that trims its history may open anywhere.
    first = next((at for at, node in enumerate(nodes) if node.role == "user"), 0)
    wanted = nodes[first:] if nodes[0].parent else nodes
    return all(node.id in shown for node in deliverable(wanted))


def _pass_through(exchange: Exchange, history: History, pastes: Pastes, aside: bool) -> None:
    runtime, place = exchange.runtime, Place()
    # No stored reply can stand for this one, and the request's own turns are all that goes.
    chat = replace(exchange.chat, idempotency_key="", only_new=False)
    if history.past or (chat.name and len(history)):
        place = Locator(runtime, chat, history).locate()
    held = substitutes(runtime.store, chat, history, place, pastes)
    exchange.messages = without_altered(history, dict(enumerate(place.known)) | held)
    if aside and (cleaned := list(map(pastes.cleaned, exchange.messages))) != exchange.messages:
        exchange.messages = cleaned
    if exchange.messages is not chat.messages:
        exchange.notes = [_WITHHELD]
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
