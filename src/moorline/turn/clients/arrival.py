"""A client's request as it arrives: what its messages are, and where they belong."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from moorline.errors import StoreError
from moorline.graph.node import Node
from moorline.phrases.problems import Problem
from moorline.phrases.reasons import Reason
from moorline.sources.knowledge import require_knowledge
from moorline.store.replica import Replica
from moorline.text.tokens import Tokenizer
from moorline.turn.clients.history import History, is_system, readable_text
from moorline.turn.clients.pasted import Pastes
from moorline.turn.clients.recognising import Recognised, Recogniser
from moorline.turn.clients.sharing import confines_of, notes_on
from moorline.turn.clients.side_calls import is_side_call
from moorline.turn.clients.storing import TakenError, store_turns
from moorline.turn.clients.withholding import substitutes, without_altered
from moorline.turn.locate import Location
from moorline.turn.queueing import TurnLease
from moorline.turn.request import Request
from moorline.turn.retries import Attempt, attempt_at
from moorline.turn.runtime import Runtime
from moorline.wire import Message, has_reasoning, is_plain_text, message_tokens, text_of

_LONG_HISTORY = 100


class Arrival:
    """Raises if the store cannot tell what was deleted, or a knowledge base does not exist."""

    def __init__(self, runtime: Runtime, request: Request) -> None:
        self._runtime, self._request = runtime, request
        self._require_key()
        self._embed_meanwhile()
        self._pastes = Pastes(runtime.store, request)
        self.history = History(self._with_clean_system(), runtime.store.vault)
        self.is_side_call = not self.history or is_side_call(request, self.history, self._pastes)
        self.attempt = Attempt()
        if request.knowledge and not self.is_side_call:
            with suppress(StoreError):  # Locating fails on that too, and may fall back.
                require_knowledge(runtime.store, request.identity, request.knowledge)

    def locate(self, lease: TurnLease) -> Location:
        """Find or make the session, and store the turns that are new to it."""
        runtime, request, history = self._runtime, self._request, self.history
        if request.history_supplied:
            self._queue(lease)
        with runtime.worker.giving_way():
            while True:
                recognised = Recogniser(runtime, request, history).recognise()
                if recognised.replica and recognised.answers:
                    self.attempt.unanswered = False
                    return Location(recognised.replica, None, None, repeats=recognised.answers)
                with suppress(TakenError):
                    return self._store(recognised)

    def own_messages(self) -> tuple[list[Message], Replica | None]:
        """What the client sent, less what is withheld; and its session, if it has one."""
        runtime, history, recognised = self._runtime, self.history, Recognised()
        # No stored reply can stand for this one, and the request's own turns are all that goes.
        request = replace(self._request, idempotency_key="", only_new=False)
        if history.past or (request.name and history):
            recognised = Recogniser(runtime, request, history).recognise()
        held = substitutes(runtime.store, request, history, recognised, self._pastes)
        messages = without_altered(history, dict(enumerate(recognised.known)) | held)
        if self.is_side_call and (cleaned := list(map(self._pastes.cleaned, messages))) != messages:
            messages = cleaned
        return messages, recognised.replica

    def note_outcome(self, location: Location, *, answered: bool, hung_up: bool) -> None:
        """Leave what a retry needs to know."""
        if answered:
            self.attempt.unanswered = False
        elif question := location.question:
            with location.replica.edit() as editor:
                editor.note_progress(unanswered=question.id)
                given_up = self._request.history_supplied and (
                    hung_up or self._request.idempotency_key
                )
                if given_up and editor.info.head == question.id:
                    # The client has left, or will send it again, so it stays off the path.
                    first_new = min(self.history.past, len(location.carried) - 1)
                    editor.update(head=location.carried[first_new].parent)

    def _store(self, recognised: Recognised) -> Location:
        runtime, request, history = self._runtime, self._request, self.history
        held = substitutes(runtime.store, request, history, recognised, self._pastes)
        replica, nodes = store_turns(runtime, request, history, recognised, held)
        notes = [Reason.TEXT_WITHHELD()] if held else []
        notes += [Reason.STARTED_AFRESH()] if recognised.passed_over else []
        return Location(
            replica,
            nodes[-1],
            history.system or (None if request.history_supplied else []),
            confines_of(request, replica, nodes),
            [*notes, *notes_on(request, bool(history.past))],
            head=replica.info.head,
            history=history,
            carried=nodes,
            carried_tokens=_tokens(history.turns, nodes, runtime.services.analyse.count),
        )

    def _queue(self, lease: TurnLease) -> None:
        """New turns follow the newest message, so they wait for any reply that is being made."""
        request, catalog = self._request, self._runtime.store.catalog(self._request.owner)
        self.attempt = attempt_at(request, self.history)
        self.attempt.unanswered |= not request.retried
        info = catalog.find(request.name, user=request.user, credential=request.credential)
        info = info or catalog.create(request.identity)
        lease.take(self._runtime.replicas.of(info), request.gone)

    def _require_key(self) -> None:
        store = self._runtime.store
        if not (problem := store.vault.problem):
            return
        if self._request.only_new:
            raise StoreError(Problem.KEY_NEEDED_FOR_HISTORY(cause=problem))
        if store.catalog(self._request.owner).withholds_messages():
            raise StoreError(Problem.KEY_NEEDED_TO_WITHHOLD(cause=problem))

    def _embed_meanwhile(self) -> None:
        """Recall will want the question's vector, which another core can make during the match."""
        request, embedder = self._request, self._runtime.services.embedder
        if request.tools or request.side_call or len(request.messages) < _LONG_HISTORY:
            return
        if embedder and is_plain_text(last := request.messages[-1]) and readable_text(last):
            embedder.expect(text_of(last))

    def _with_clean_system(self) -> list[Message]:
        """Some clients keep the chat in the system prompt."""
        messages, pastes = self._request.messages, self._pastes
        cleaned = [
            pastes.cleaned(m)
            if is_system(m) and pastes.quotes_withheld(readable_text(m), alone=True)
            else m
            for m in messages
        ]
        return messages if cleaned == messages else cleaned


def _tokens(turns: Sequence[Message], nodes: Sequence[Node], count: Tokenizer) -> int:
    """The stored counts, but for dropped reasoning and for deleted text that the client has."""
    total = 0
    for turn, node in zip(turns, nodes, strict=True):
        if node.deleted:
            total += message_tokens(turn, count)
        elif has_reasoning(node.message):
            total += message_tokens(turn, count, sum(passage.tokens for passage in node.passages))
        else:
            total += node.tokens
    return total
