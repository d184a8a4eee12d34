"""ChatGPT's data export: a tree of nodes, of which the app shows only some."""

import json
import re
from typing import Any

from moorline.formats.conversation import Conversation, Record, Tree, get, objects, paragraphs

_REASONING = ("thoughts", "reasoning_recap")
_CONTEXT = ("user_editable_context", "model_editable_context")
_WIDGET = re.compile("\ue200[^\ue200\ue201]*\ue201|【\\d+(?::\\d+)?†[^【】]*】|[\ue203-\ue206]")
_ENTITY_NAME = re.compile(r'entity\ue202\["[^"]*", ?"([^"]*)"')
_WRITING = re.compile(r"^:::writing\{[^\n]*\n(.*?)(?:\n:::$|\Z)", re.DOTALL | re.MULTILINE)


def read(record: Record) -> Conversation:
    tree = Tree(record.get("create_time"))
    mapping = get(record, "mapping", dict)
    for key in mapping:
        entry = get(mapping, key, dict)
        parent, message = get(entry, "parent", str), get(entry, "message", dict)
        role = get(get(message, "author", dict), "role", str).lower()
        metadata = get(message, "metadata", dict)
        text, reason = _shown(message, role, metadata) if message else ("", "")
        if not text:
            tree.hide(key, parent, reason)
            continue
        notes: dict[str, Any] = {}
        model = get(metadata, "model_slug", str) or get(record, "default_model_slug", str)
        if role != "user" and model:
            notes["model"] = model
        if message.get("status") == "in_progress":
            notes["partial"] = True
        said = {"role": "user" if role == "user" else "assistant", "content": text}
        tree.add(key, parent, message.get("create_time"), message=said, metadata=notes)
    return tree.conversation(
        "chatgpt",
        get(record, "conversation_id", str) or get(record, "id", str),
        get(record, "title", str),
        get(record, "current_node", str),
    )


def _shown(message: Record, role: str, metadata: Record) -> tuple[str, str]:
    """The text that the app shows, or why it shows none."""
    content = get(message, "content", dict)
    kind, recipient = content.get("content_type"), get(message, "recipient", str) or "all"
    if role == "system" or kind in _CONTEXT or metadata.get("is_visually_hidden_from_conversation"):
        return "", "system and hidden messages"
    if kind in _REASONING or message.get("channel") == "analysis":
        return "", "reasoning steps"
    parts = get(content, "parts", list) or [get(content, "text", str)]
    text = paragraphs(map(_part, parts))
    if role == "user":
        files = (get(file, "name", str) for file in objects(metadata, "attachments"))
        return paragraphs([text, *(f"[file: {name}]" for name in files)]), "empty messages"
    if role == "assistant" and recipient == "all":
        return paragraphs([_without_markup(text)]), "empty messages"
    if role == "assistant" and recipient == "canmore.create_textdoc":
        return _canvas_document(text), "tool steps"
    is_drawing = any(isinstance(p, dict) and get(p, "metadata", dict).get("dalle") for p in parts)
    return "[image]" if is_drawing else "", "tool steps"


def _part(part: object) -> str:
    if not isinstance(part, dict):
        return "" if part is None else str(part)
    return (
        "[image]" if part.get("content_type") == "image_asset_pointer" else get(part, "text", str)
    )


def _without_markup(text: str) -> str:
    """Citations point into search results that the export lacks. An entity stands for its name."""

    def words(widget: re.Match[str]) -> str:
        entity = _ENTITY_NAME.match(widget[0][1:])
        return entity[1] if entity else ""

    if not text.isascii():
        text = _WIDGET.sub(words, text)
    return _WRITING.sub(r"\1", text) if ":::writing" in text else text


def _canvas_document(arguments: str) -> str:
    try:
        return str(json.loads(arguments)["content"])
    except (ValueError, LookupError, TypeError):
        return arguments
