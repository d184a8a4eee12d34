"""Makes, changes and orders messages. None of these alters a message that it is given."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from moorline.wire.chat.reading import (
    REASONING_FIELDS,
    THINKING_BLOCKS,
    blocks_of,
    calls_of,
    is_text,
)
from moorline.wire.parts import RESULT_ROLES, Call, Json, Message

_ACCEPTED_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_PLAIN_FIELDS = frozenset({"role", "content"})


def said(role: str, content: object = None) -> Message:
    """A message that holds only some text or blocks, or with no `content`, only its role."""
    return {"role": role} if content is None else {"role": role, "content": content}


def roleless(text: str) -> Message:
    """The payload of a note, a document or a memory, which has no role."""
    return {"content": text}


def with_role(message: Message, role: str) -> Message:
    return message | {"role": role}


def with_text(message: Message, text: str, *, keep_media: bool = False) -> Message:
    """The same object, if its content is this text already."""
    if (content := message.get("content")) == text:
        return message
    media = [block for block in blocks_of(content) if not is_text(block)] if keep_media else []
    return message | {"content": [{"type": "text", "text": text}, *media] if media else text}


def with_each_text(message: Message, change: Callable[[str], str]) -> Message:
    """The same object, if nothing changes. The message need not be well formed."""

    def changed(holder: Any, key: str) -> Any:
        value = holder.get(key) if isinstance(holder, dict) else None
        if isinstance(value, list):
            return holder | {key: [changed(block, "text") for block in value]}
        return holder | {key: change(value)} if isinstance(value, str) else holder

    result: Message = changed(message, "content")
    return message if result == message else result


def with_content_of(message: Message, other: Message) -> Message:
    return message | {"content": other.get("content")}


def with_lead(message: Message, lead: str, between: str = "\n") -> Message:
    return message | {"content": _joined(lead, message.get("content"), between)}


def merged(first: Message, second: Message) -> Message:
    """Two messages of one role as one."""
    if first.get("name") != second.get("name"):
        first, second = _with_name_in_text(first), _with_name_in_text(second)
    content = _joined(first.get("content"), second.get("content"), "\n\n")
    return first | second | {"content": content}


def blanked(message: Message, text: str) -> Message:
    """With `text` for all that it said. Its calls stay, emptied, since their results need them."""
    kept = ("role", "tool_call_id", *(["name"] if message.get("role") == "function" else []))
    blank = {key: message[key] for key in kept if key in message} | {"content": text}
    if "reasoning_content" in message:
        blank["reasoning_content"] = ""
    calls = list(map(_without_arguments, calls_of(message)))
    if message.get("function_call") and calls:
        return blank | {"function_call": calls[0]["function"]}
    return blank | {"tool_calls": calls} if calls else blank


def acceptable(message: Message, *, same_prefix: bool) -> Message:
    """In a form that strict servers take.

    `same_prefix` says that all before it is what the model saw when it wrote the message.
    """
    if message.keys() <= _PLAIN_FIELDS and isinstance(message["content"], str):
        return message
    # Some clients write out every field, and some servers refuse an empty list of calls.
    new: Message = {"content": None} | {k: v for k, v in message.items() if v not in (None, [])}
    role = new["role"]
    if role in ("user", "assistant") and not _ACCEPTED_NAME.fullmatch(new.get("name", "_")):
        new = _with_name_in_text(new)
    if role == "assistant" and not (same_prefix and calls_of(new)):
        new = without_stale_reasoning(new)
    return new


def without_reasoning(message: Message) -> Message:
    return {key: value for key, value in message.items() if key not in REASONING_FIELDS}


def without_stale_reasoning(message: Message) -> Message:
    """Claude refuses thinking that was signed for another prefix.

    DeepSeek and Kimi want plain reasoning back on calls, and elsewhere accept it empty.
    """
    message = {"content": None} | {k: v for k, v in message.items() if k != "thinking_blocks"}
    if isinstance(blocks := message["content"], list):
        kept = [block for block in blocks if block.get("type") not in THINKING_BLOCKS]
        message["content"] = kept or (None if calls_of(message) else "…")
    details = message.pop("reasoning_details", None)
    if not calls_of(message):
        message.pop("reasoning", None)
        if "reasoning_content" in message:
            message["reasoning_content"] = ""
    elif isinstance(details, list) and (
        kept := [
            d for d in details if isinstance(d, dict) and "anthropic" not in str(d.get("format"))
        ]
    ):
        message["reasoning_details"] = kept
    return message


def _joined(first: Any, second: Any, between: str) -> Any:
    if not (first and second):
        return first or second
    if isinstance(first, str) and isinstance(second, str):
        return f"{first}{between}{second}"
    return [*blocks_of(first), *blocks_of(second)]


def _with_name_in_text(message: Message) -> Message:
    rest = {key: value for key, value in message.items() if key != "name"}
    return with_lead(rest, f"{name}:", " ") if (name := message.get("name")) else rest


def _without_arguments(call: Call) -> Json:
    emptied, payload = {"function": {"arguments": "{}"}, "custom": {"input": ""}}, call.payload
    return payload | {
        kind: payload[kind] | empty
        for kind, empty in emptied.items()
        if isinstance(payload.get(kind), dict)
    }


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
