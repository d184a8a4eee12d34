"""Claude's data export. Uploaded text comes in as documents, linked from their message."""

import re
from dataclasses import replace

from moorline.formats.conversation import Conversation, Record, Tree, get, objects, paragraphs
from moorline.formats.snapshot import fenced
from moorline.graph.node import Edge
from moorline.store.arguments import material_node
from moorline.wire import said

_UNSUPPORTED = re.compile(
    r"(?:```\n)?This block is not supported on your current device yet\.(?:\n```)?"
)


def read(record: Record) -> Conversation:
    tree = Tree(record.get("created_at"))
    uploads: dict[str, list[Record]] = {}
    key = ""
    for number, message in enumerate(objects(record, "chat_messages")):
        parent = (
            get(message, "parent_message_uuid", str) if "parent_message_uuid" in message else key
        )
        key = get(message, "uuid", str) or str(number)
        uploads[key] = objects(message, "attachments")
        names = (get(file, "file_name", str) for file in uploads[key] + objects(message, "files"))
        files = (f"[file: {name or 'pasted text'}]" for name in dict.fromkeys(names))
        if text := paragraphs([_text(message, tree), *files]):
            role = (
                "user" if get(message, "sender", str).lower() in ("human", "user") else "assistant"
            )
            tree.add(key, parent, message.get("created_at"), message=said(role, text))
        else:
            tree.hide(key, parent, "empty messages")
    conversation = tree.conversation(
        "claude",
        get(record, "uuid", str),
        get(record, "name", str),
        get(record, "current_leaf_message_uuid", str),
    )
    for turn in list(conversation.nodes):
        for number, upload in enumerate(uploads[turn.id]):
            if (text := get(upload, "extracted_content", str)).strip():
                title = get(upload, "file_name", str) or "pasted text"
                document = material_node("doc", text, turn.at, title=title)
                document = replace(document, id=f"{turn.id}/{number}")
                conversation.nodes.append(document)
                conversation.edges.append(Edge(turn.id, document.id, "references", turn.at))
    return conversation


def _text(message: Record, tree: Tree) -> str:
    blocks = objects(message, "content")
    if not blocks:
        return _UNSUPPORTED.sub("", get(message, "text", str))
    pieces = []
    for block in blocks:
        kind = block.get("type")
        if kind in ("text", "voice_note"):
            pieces.append(get(block, "text", str))
        elif kind == "tool_use" and (artifact := _artifact(block)):
            pieces.append(artifact)
        elif kind != "token_budget":
            tree.left_out["reasoning steps" if kind == "thinking" else "tool steps"] += 1
    return paragraphs(pieces)


def _artifact(block: Record) -> str:
    """What Claude wrote beside its answer is often the answer itself."""
    if block.get("name") not in ("artifacts", "create_file", "str_replace"):
        return ""
    given = get(block, "input", dict)
    body = get(given, "content", str) or get(given, "file_text", str) or get(given, "new_str", str)
    name = get(given, "title", str) or get(given, "path", str) or get(given, "id", str)
    label = f"Changed in {name}" if "new_str" in given else name
    return body and f"{label}:\n\n{fenced(body, get(given, 'language', str))}"
