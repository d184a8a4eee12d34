"""Tells a record's format by what it holds."""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from moorline.errors import InvalidInputError
from moorline.formats import canvas, chatgpt, claude, message_lists, open_webui
from moorline.formats.conversation import Conversation, Record
from moorline.formats.records import is_message
from moorline.phrases.problems import Problem
from moorline.store.vault import Vault


def reader_for(record: object, vault: Vault) -> Callable[[Record], Conversation] | None:
    if not isinstance(record, dict):
        return None
    if record.get("format") == "moorline":
        from moorline.formats import native

        return partial(native.read, vault=vault)
    if _is_chatgpt(record):
        return chatgpt.read
    if "chat_messages" in record:
        return claude.read
    if open_webui.is_chat(record):
        return open_webui.read
    for turns in record.get("messages"), record.get("conversations"):
        if isinstance(turns, list) and any(map(is_message, turns)):
            return message_lists.read
    if canvas.is_canvas(record):
        return canvas.read
    return _refuse_manifest if _is_manifest(record) else None


def _is_chatgpt(record: Record) -> bool:
    mapping = record.get("mapping")
    entries = mapping.values() if isinstance(mapping, dict) else ()
    return ("mapping" in record and "current_node" in record) or any(
        isinstance(entry, dict) and "message" in entry for entry in entries
    )


def _is_manifest(record: Record) -> bool:
    text = str(record)
    return len(text) < 100_000 and all(
        sign in text for sign in ("https://", "conversations", ".zip")
    )


def _refuse_manifest(record: Record) -> NoReturn:
    raise InvalidInputError(Problem.EXPORT_ONLY_LISTS_DOWNLOADS())
