"""OpenAI-style messages: checking them, and reading their text."""

import json
from collections.abc import Mapping
from typing import Any, TypeAlias

from moorline import limits
from moorline.errors import InvalidInputError, LimitError

Message: TypeAlias = dict[str, Any]

SYSTEM_ROLES = ("system", "developer")
RESULT_ROLES = ("tool", "function")
ROLES = (*SYSTEM_ROLES, "user", "assistant", *RESULT_ROLES)
REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
THINKING_PARTS = ("thinking", "redacted_thinking", "reasoning")
CACHE_MARKS = ("cache_control", "prompt_cache_breakpoint")


def checked(message: object) -> Message:
    """A private copy of a message that is known to be well formed. Unknown fields are kept."""
    if not isinstance(message, Mapping):
        raise InvalidInputError(f"a message must be an object, not {type(message).__name__}")
    copy: Message = plain(message)
    role = copy["role"] = str(copy.get("role", "")).strip().lower()
    if role not in ROLES:
        raise InvalidInputError(f"unknown role {role[:40]!r}; use one of {', '.join(ROLES)}")
    content = copy.get("content")
    if not (content is None or isinstance(content, str) or _all_objects(content)):
        raise InvalidInputError("a message's content must be text, null or a list of parts")
    if copy.get("tool_calls") is not None and not _all_objects(copy["tool_calls"]):
        raise InvalidInputError("tool_calls must be a list of objects")
    if not isinstance(copy.get("name") or "", str):
        raise InvalidInputError("a message's name must be text")
    return copy


def plain(value: object, depth: int = 0) -> Any:
    """A deep copy of JSON data, refusing anything else."""
    if isinstance(value, str):
        if len(value) > limits.TEXT_CHARACTERS:
            raise LimitError(
                f"a text of {len(value):,} characters is past the limit of "
                f"{limits.TEXT_CHARACTERS:,}"
            )
        return value
    if value is None or isinstance(value, int | float):
        return value
    if depth >= limits.NESTING:
        raise LimitError(f"data is nested more than {limits.NESTING} levels deep")
    if isinstance(value, Mapping):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    raise InvalidInputError(f"a {type(value).__name__} cannot be stored; use JSON data")


def _all_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def parts_of(message: Message) -> list[dict[str, Any]]:
    content = message.get("content")
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content else []


def is_text(part: Mapping[str, Any]) -> bool:
    return isinstance(part.get("text"), str)


def text_of(message: Message) -> str:
    content = message.get("content")
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in parts_of(message) if is_text(part))


def calls_of(message: Message) -> list[dict[str, Any]]:
    """The tools an assistant message calls, the legacy `function_call` included."""
    if message.get("role") != "assistant":
        return []
    if legacy := message.get("function_call"):
        return [{"function": legacy}]
    return message.get("tool_calls") or []


def is_empty(message: Message) -> bool:
    return not (
        text_of(message).strip()
        or calls_of(message)
        or any(not is_text(part) for part in parts_of(message))
    )


def bare(message: Message) -> Message:
    """Without thinking parts and cache marks, which clients add and drop from one request on."""
    if not isinstance(parts := message.get("content"), list):
        return message
    kept = (part for part in parts if part.get("type") not in THINKING_PARTS)
    unmarked = [{k: v for k, v in part.items() if k not in CACHE_MARKS} for part in kept]
    return message | {"content": unmarked}


def spoken_text(message: Message) -> str:
    """The text, trimmed, without the thinking that some models put before it."""
    text = text_of(message).strip()
    if message.get("role") == "assistant" and text.startswith("<think>"):
        return text.rpartition("</think>")[2].strip()
    return text


def essence(message: Message) -> bytes:
    """What stays the same when a client sends a message back.

    Clients drop reasoning, trim text, wrap it in parts and re-encode arguments.
    """
    text = spoken_text(message)
    media = [part for part in parts_of(message) if not is_text(part)]
    calls = [_call_essence(call) for call in calls_of(message)]
    rest = json.dumps([media, calls], sort_keys=True) if media or calls else ""
    return f"{message.get('role')}\0{rest}\0{text}".encode(errors="surrogatepass")


def arguments_of(message: Message) -> list[object]:
    """What each of a message's calls passes to its tool."""
    return [_arguments(call) for call in calls_of(message)]


def _call_essence(call: Mapping[str, Any]) -> object:
    function = call.get("function")
    return (
        [function.get("name"), _arguments(call)] if isinstance(function, dict) else _arguments(call)
    )


def _arguments(call: Mapping[str, Any]) -> object:
    if not isinstance(function := call.get("function"), dict):
        return call.get("custom")
    try:
        return json.loads(function.get("arguments") or "{}")
    except (TypeError, ValueError, RecursionError):
        return function["arguments"]
