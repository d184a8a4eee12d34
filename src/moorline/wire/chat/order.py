"""The order of messages that strict providers and chat templates accept."""

from collections.abc import Iterable

from moorline.wire.chat.reading import calls_of
from moorline.wire.chat.writing import merged, said
from moorline.wire.parts import RESULT_ROLES, Call, Message


def in_valid_order(
    messages: Iterable[Message], *, opening: str, no_reply: str, no_result: str
) -> list[Message]:
    """A user speaks first, roles alternate, and each call is followed by one result.

    The keywords are the texts that stand in for a message that the order needs and nobody said.
    """
    ordered: list[Message] = []
    unanswered: list[Call] = []
    for message in messages:
        role = message["role"]
        if role in RESULT_ROLES:
            if unanswered:
                ordered.append(_as_result(message, unanswered))
            continue
        ordered += (_answering(call) | {"content": no_result} for call in unanswered)
        unanswered = calls_of(message)
        previous = ordered[-1]["role"] if ordered else None
        if previous == role:
            ordered[-1] = merged(ordered[-1], message)
            continue
        if previous is None and role != "user":
            ordered.append(said("user", opening))
        elif previous in RESULT_ROLES and role == "user":
            ordered.append(said("assistant", no_reply))
        ordered.append(message)
    ordered += (_answering(call) | {"content": no_result} for call in unanswered)
    return ordered or [said("user", opening)]


def _as_result(result: Message, unanswered: list[Call]) -> Message:
    """Pair a result with a call by id, or else by position."""
    ids, claimed = [call.id for call in unanswered], result.get("tool_call_id")
    call = unanswered.pop(ids.index(claimed) if claimed in ids else 0)
    return result if call.id == claimed else result | _answering(call)


def _answering(call: Call) -> Message:
    if "id" in call.payload:
        return {"role": "tool", "tool_call_id": call.id}
    return {"role": "function", "name": call.name}
