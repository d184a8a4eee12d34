"""Turns as messages that strict providers and chat templates accept."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from moorline.assemble.pieces import Piece
from moorline.assemble.quotes import text_of_piece
from moorline.assemble.wording import Wording
from moorline.graph.messages import (
    RESULT_ROLES,
    THINKING_PARTS,
    Message,
    calls_of,
    is_empty,
    parts_of,
)
from moorline.graph.node import Node
from moorline.text.sizes import message_tokens
from moorline.text.tokens import Tokenizer

_ACCEPTED_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_PLAIN_FIELDS = frozenset({"role", "content"})


def deliverable(nodes: Iterable[Node]) -> Iterator[Node]:
    """Leaves out empty messages, and tool results that answer no call."""
    open_calls = 0
    for node in nodes:
        if node.role in RESULT_ROLES:
            open_calls -= 1
            if open_calls >= 0:
                yield node
        elif not is_empty(node.message):
            open_calls = len(calls_of(node.message))
            yield node


def message_of(piece: Piece, words: Wording, intact: bool) -> Message:
    """The node's own message object, unless something in it has to change."""
    message = original = piece.node.message
    if piece.node.deleted or piece.spans is not None or isinstance(message.get("content"), str):
        text = text_of_piece(piece, words)
        if text != message.get("content"):
            message = message | {"content": text}
    if is_empty(message):
        message = message | {"content": words.no_text}
    if message.keys() <= _PLAIN_FIELDS and isinstance(message["content"], str):
        return message
    # Some clients write out every field, and some servers refuse an empty list of calls.
    message = {"content": None} | {k: v for k, v in message.items() if v not in (None, [])}
    if message["role"] in ("user", "assistant") and not _ACCEPTED_NAME.fullmatch(
        message.get("name", "_")
    ):
        message = _name_in_text(message)
    if message["role"] == "assistant" and not (intact and calls_of(message)):
        message = without_stale_reasoning(message)
    return original if message == original else message


def measure_turn(piece: Piece, words: Wording, count: Tokenizer) -> int:
    """Set the piece's own tokens, and return those together with its framing."""
    node, message = piece.node, message_of(piece, words, intact=True)
    size = node.tokens if message is node.message else message_tokens(message, count)
    # A name is framing, since messages that are merged share one.
    piece.tokens = size - message_tokens({"name": message.get("name")}, count)
    return size


def in_valid_order(messages: Iterable[Message], words: Wording) -> list[Message]:
    """A user speaks first, roles alternate, and each call is followed by one result."""
    ordered: list[Message] = []
    unanswered: list[dict[str, Any]] = []
    for message in messages:
        role = message["role"]
        if role in RESULT_ROLES:
            if unanswered:
                ordered.append(_as_result(message, unanswered))
            continue
        ordered += _missing_results(unanswered, words)
        unanswered = list(calls_of(message))
        previous = ordered[-1]["role"] if ordered else None
        if previous == role:
            ordered[-1] = merged(ordered[-1], message)
            continue
        if previous is None and role != "user":
            ordered.append({"role": "user", "content": words.opening})
        elif previous in RESULT_ROLES and role == "user":
            ordered.append({"role": "assistant", "content": words.no_reply})
        ordered.append(message)
    ordered += _missing_results(unanswered, words)
    return ordered or [{"role": "user", "content": words.opening}]


def merged(first: Message, second: Message) -> Message:
    if first.get("name") != second.get("name"):
        first, second = _name_in_text(first), _name_in_text(second)
    return first | second | {"content": joined(first.get("content"), second.get("content"))}


def joined(first: Any, second: Any, between: str = "\n\n") -> Any:
    """Two contents as one."""
    if not (first and second):
        return first or second
    if isinstance(first, str) and isinstance(second, str):
        return f"{first}{between}{second}"
    return [*parts_of({"content": first}), *parts_of({"content": second})]


def _name_in_text(message: Message) -> Message:
    rest = {key: value for key, value in message.items() if key != "name"}
    if name := message.get("name"):
        rest["content"] = joined(f"{name}:", message.get("content"), " ")
    return rest


def _as_result(result: Message, unanswered: list[dict[str, Any]]) -> Message:
    """Pair a result with a call by id, or else by position: recorded ids repeat and go missing."""
    ids = [call.get("id") for call in unanswered]
    claimed = result.get("tool_call_id")
    call = unanswered.pop(ids.index(claimed) if claimed in ids else 0)
    return result if call.get("id") == claimed else result | _answering(call)


def _answering(call: dict[str, Any]) -> Message:
    if "id" in call:
        return {"role": "tool", "tool_call_id": call["id"]}
    function = call.get("function")
    return {"role": "function", "name": function.get("name") if isinstance(function, dict) else ""}


def _missing_results(calls: list[dict[str, Any]], words: Wording) -> list[Message]:
    return [_answering(call) | {"content": words.no_result} for call in calls]


def without_stale_reasoning(message: Message) -> Message:
    """Claude refuses thinking that was signed for another prefix.

    DeepSeek and Kimi want plain reasoning back on calls, and elsewhere accept it empty.
    """
    message = {key: value for key, value in message.items() if key != "thinking_blocks"}
    if isinstance(parts := message["content"], list):
        kept = [part for part in parts if part.get("type") not in THINKING_PARTS]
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
