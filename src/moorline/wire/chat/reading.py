"""Checks a message, and reads its parts."""

import json
from collections.abc import Mapping

from moorline.errors import InvalidInputError
from moorline.wire.data import plain
from moorline.wire.parts import (
    RESULT_ROLES,
    ROLES,
    Call,
    Json,
    Media,
    Message,
    Opaque,
    Part,
    Reasoning,
    Result,
    Text,
)

REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
THINKING_BLOCKS = ("thinking", "redacted_thinking", "reasoning")
MEDIA_BLOCKS = ("image_url", "input_audio", "file")
CACHE_MARKS = ("cache_control", "prompt_cache_breakpoint")
_USUAL_MARK = {"cache_control": {"type": "ephemeral"}}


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


def role_of(message: Message, default: str = "") -> str:
    role: str = message.get("role", default)
    return role


def name_of(message: Message) -> str | None:
    """The speaker's, where the message gives one."""
    return message.get("name")


def text_of(message: Message) -> str:
    content = message.get("content")
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in blocks_of(content) if is_text(block))


def is_plain_text(message: Message) -> bool:
    """Whether its content is one string, which can be replaced with nothing else lost."""
    return isinstance(message.get("content"), str)


def parts_of(message: Message) -> list[Part]:
    parts: list[Part] = [Reasoning(message[f]) for f in REASONING_FIELDS if f in message]
    if role_of(message) in RESULT_ROLES:
        parts.append(Result(message.get("tool_call_id")))
    return [*parts, *map(_part, blocks_of(message.get("content"))), *calls_of(message)]


def calls_of(message: Message) -> list[Call]:
    """The tools that an assistant message calls, the legacy `function_call` included."""
    if message.get("role") != "assistant":
        return []
    if legacy := message.get("function_call"):
        return [_call({"function": legacy})]
    return list(map(_call, message.get("tool_calls") or ()))


def has_reasoning(message: Message) -> bool:
    """Whether there is any beside the content, which clients often leave out when they resend."""
    return not message.keys().isdisjoint(REASONING_FIELDS)


def is_empty(message: Message) -> bool:
    return not (
        text_of(message).strip()
        or calls_of(message)
        or not all(map(is_text, blocks_of(message.get("content"))))
    )


def wordings_of(message: Message) -> list[str]:
    """Its text and each call's arguments, as a client might paste them into another message."""
    arguments = (json.dumps(_values(call), ensure_ascii=False) for call in calls_of(message))
    return [_spoken_text(bare(message)), *arguments]


def essence(message: Message) -> bytes:
    """What stays the same when a client sends a message back.

    Clients drop reasoning, trim text, wrap it in blocks and re-encode arguments.
    """
    return _essence(bare(message))


def former_essences(message: Message) -> list[bytes]:
    """What store format 0001 may have hashed instead: it kept thinking and cache marks."""
    if all(map(is_text, blocks := blocks_of(message.get("content")))):
        return []
    marked = message | {"content": [*blocks[:-1], blocks[-1] | _USUAL_MARK]}
    return [_essence(message), _essence(marked)]


def bare(message: Message) -> Message:
    """Without thinking and cache marks, which clients add and drop from one request to the next."""
    if not isinstance(blocks := message.get("content"), list):
        return message
    kept = (block for block in blocks if block.get("type") not in THINKING_BLOCKS)
    unmarked = [{k: v for k, v in block.items() if k not in CACHE_MARKS} for block in kept]
    return message | {"content": unmarked}


def blocks_of(content: object) -> list[Json]:
    if isinstance(content, list):
        return content
    return [{"type": "text", "text": content}] if content else []


def is_text(block: Json) -> bool:
    return isinstance(block.get("text"), str)


def _part(block: Json) -> Part:
    if is_text(block):
        return Text(block["text"])
    if (kind := str(block.get("type"))) in THINKING_BLOCKS:
        return Reasoning(block)
    return Media(kind, block) if kind in MEDIA_BLOCKS else Opaque(kind, block)


def _call(payload: Json) -> Call:
    tool = payload.get("function") or payload.get("custom")
    tool = tool if isinstance(tool, dict) else {}
    arguments = tool.get("arguments") or tool.get("input") or ""
    return Call(payload.get("id"), str(tool.get("name") or ""), str(arguments), payload)


def _spoken_text(message: Message) -> str:
    """The text, trimmed, without the thinking that some models put before it."""
    text = text_of(message).strip()
    if message.get("role") == "assistant" and text.startswith("<think>"):
        return text.rpartition("</think>")[2].strip()
    return text


def _essence(message: Message) -> bytes:
    media = [block for block in blocks_of(message.get("content")) if not is_text(block)]
    calls = list(map(_call_essence, calls_of(message)))
    rest = json.dumps([media, calls], sort_keys=True) if media or calls else ""
    return f"{message.get('role')}\0{rest}\0{_spoken_text(message)}".encode(errors="surrogatepass")


def _call_essence(call: Call) -> object:
    function = call.payload.get("function")
    return [function.get("name"), _values(call)] if isinstance(function, dict) else _values(call)


def _values(call: Call) -> object:
    if not isinstance(function := call.payload.get("function"), dict):
        return call.payload.get("custom")
    try:
        return json.loads(function.get("arguments") or "{}")
    except (TypeError, ValueError, RecursionError):
        return function["arguments"]


def _all_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
