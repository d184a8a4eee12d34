"""OpenAI messages and ShareGPT: plain lists of turns, with no ids.

A turn is known by everything said up to it, so a list that has since grown is recognised.
"""

import json
from typing import Any

from moorline.formats.conversation import Conversation, Record, Tree, fingerprint, get, objects
from moorline.wire import Message, checked, essence, is_empty

_ROLES = {"human": "user", "observation": "tool", "function_call": "assistant"}
_ROLES |= dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "model", "ai"), "assistant")
_SCRAPED = '<div class="markdown'


def read(record: Record) -> Conversation:
    turns = objects(record, "messages") or objects(record, "conversations")
    format = "sharegpt" if any("from" in turn for turn in turns) else "openai"
    if system := get(record, "system", str):
        turns = [{"role": "system", "content": system}, *turns]
    tree = Tree()
    keys = [fingerprint(get(record, "id", str))]
    call_ids: list[str] = []

    def add(turn: Record) -> str:
        message = (
            _from_sharegpt(turn, len(keys), call_ids) if "from" in turn else _from_openai(turn)
        )
        at = message.pop("at", None)
        key = fingerprint(keys[-1], essence(message))
        if is_empty(message) and message["role"] != "tool":
            tree.hide(key, keys[-1], "empty messages")
        else:
            tree.add(key, keys[-1], at, message=message)
        return key

    for turn in turns:
        keys.append(add(turn))
    # A preference pair is a fork, and the chosen answer is the open branch.
    rejected, chosen = record.get("rejected"), record.get("chosen")
    if isinstance(rejected, dict) and rejected != chosen:
        add(rejected)
    if isinstance(chosen, dict):
        keys.append(add(chosen))
    conversation = tree.conversation(format, keys[-1], get(record, "title", str), keys[-1])
    conversation.identities = keys[:0:-1]
    return conversation


def _from_openai(turn: Record) -> Message:
    message = checked(turn)
    message.pop("weight", None)  # For training only; a chat endpoint refuses it.
    if isinstance(message.get("content"), list):
        for part in message["content"]:
            if part.get("type") == "text" and "value" in part:
                part.setdefault("text", part.pop("value"))
    return message


def _from_sharegpt(turn: Record, place: int, call_ids: list[str]) -> Message:
    """`call_ids` carries the unanswered tool calls from one turn to the next."""
    speaker, text = get(turn, "from", str).strip().lower(), get(turn, "value", str)
    if _SCRAPED in text[:200]:
        from moorline.documents.html import markdown_from

        text = markdown_from(text)
    message = checked({"role": _ROLES.get(speaker, speaker), "content": text})
    if speaker == "function_call" and (functions := _functions(text)):
        call_ids[:] = [f"call_{place}_{number}" for number in range(len(functions))]
        calls = [
            {"id": call_id, "type": "function", "function": function}
            for call_id, function in zip(call_ids, functions, strict=True)
        ]
        return {"role": "assistant", "content": None, "tool_calls": calls}
    if message["role"] == "tool" and call_ids:
        message["tool_call_id"] = call_ids.pop(0)
    return message


def _functions(text: str) -> list[dict[str, Any]]:
    try:
        calls = json.loads(text)
        return [
            {"name": call["name"], "arguments": _as_json(call.get("arguments", {}))}
            for call in (calls if isinstance(calls, list) else [calls])
        ]
    except (ValueError, LookupError, TypeError):
        return []


def _as_json(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
