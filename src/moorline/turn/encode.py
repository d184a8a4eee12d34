"""Encode: the body that goes to the model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from moorline.assemble.context import Context
from moorline.assemble.pieces import Layout
from moorline.assemble.render import deliverable
from moorline.assemble.wording import ENGLISH
from moorline.graph.node import Node
from moorline.phrases.phrase import Phrase
from moorline.phrases.reasons import Reason
from moorline.store.replica import Replica
from moorline.turn.clients.arrival import Arrival
from moorline.turn.clients.withholding import without_altered
from moorline.turn.locate import Location
from moorline.turn.request import Request
from moorline.turn.runtime import Runtime
from moorline.wire import Body, Message, drop_old_marks, request_tokens, role_of, said


@dataclass(frozen=True, slots=True)
class Outgoing:
    body: Body
    """The request's own, if nothing in it had to change."""
    messages: list[Message]
    placeholders: dict[str, str]
    tokens_before: int = 0
    """The size of the whole history, or of what a client sent in its place."""
    tokens_after: int = 0
    notes: Sequence[Phrase] = ()


def encode(runtime: Runtime, request: Request, location: Location, prompt: Context) -> Outgoing:
    """If assembly did no more than tidy what a client sent, the client's own shape is safer."""
    trace, messages = prompt.trace, prompt.messages
    before, after = trace.history_tokens, trace.tokens
    if history := location.history:
        if not request.history_supplied:
            before = trace.layout.tokens_before_turns(trace.given) + location.carried_tokens
        if _is_as_sent(request, trace.layout, location.carried):
            messages, after = without_altered(history, _edited(trace.layout, location)), before
        else:
            drop_old_marks(messages, request.messages)
            if role_of(messages[-1]) == "assistant" != history.roles[-1]:
                # The question itself was deleted, and models refuse to answer their own reply.
                messages = [*messages, said("user", ENGLISH.deleted)]
    outgoing = _masked(runtime, request, location.replica, messages)
    notes = [*location.notes, *trace.notes]
    return replace(outgoing, tokens_before=before, tokens_after=after, notes=notes)


def encode_unassembled(runtime: Runtime, request: Request, arrival: Arrival) -> Outgoing:
    """For a side call, or where assembly failed: the client's own messages, as far as is safe."""
    messages, replica = arrival.own_messages()
    withheld, count = messages is not request.messages, runtime.services.analyse.count
    outgoing = _masked(runtime, request, replica, messages)
    before = after = 0
    with suppress(AttributeError, TypeError):  # A malformed message has no size.
        before = after = request_tokens(request.messages, request.tools, count)
        after = request_tokens(messages, request.tools, count) if withheld else before
    notes = [Reason.TEXT_WITHHELD()] if withheld else []
    return replace(outgoing, tokens_before=before, tokens_after=after, notes=notes)


def _masked(
    runtime: Runtime, request: Request, replica: Replica | None, messages: list[Message]
) -> Outgoing:
    mask = runtime.mask(replica)
    messages = mask.hide(messages)
    # Only the usage shows that such a server has dropped part of a prompt.
    usage = bool(request.window and request.window.truncates)
    return Outgoing(request.body.sending(messages, mask.hide, usage), messages, mask.placeholders)


def _is_as_sent(request: Request, layout: Layout, carried: Sequence[Node]) -> bool:
    if len(layout.whole_path) == len(carried):
        return True
    if not layout.only_whole_turns or not all(node.sendable for node in carried):
        return False
    shown = {piece.node.id for piece in layout.pieces}
    if request.history_supplied and shown - {node.id for node in carried}:
        return False
    # A window opens at a question, and a client that trims its history may open anywhere.
    first = next((at for at, node in enumerate(carried) if node.role == "user"), 0)
    wanted = carried[first:] if carried[0].parent else carried
    return all(node.id in shown for node in deliverable(wanted))


def _edited(layout: Layout, location: Location) -> dict[int, Node]:
    """By their place in the history, the turns that were edited, even since they were located."""
    shown = layout.whole_path or [piece.node for piece in layout.pieces]
    edited = {node.id: node for node in (*location.carried, *shown) if node.version > 1}
    return {at: edited[node.id] for at, node in enumerate(location.carried) if node.id in edited}
