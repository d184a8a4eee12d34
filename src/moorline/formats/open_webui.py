"""Open WebUI's chat export."""

import re

from moorline.formats.conversation import Conversation, Record, Tree, get, objects, paragraphs
from moorline.wire import checked, said

_STEP = re.compile(
    r'<details type="(reasoning|tool_calls|code_interpreter)".*?(?:</details>|\Z)\s*', re.DOTALL
)


def is_chat(record: Record) -> bool:
    chat = record.get("chat", record)
    history = chat.get("history") if isinstance(chat, dict) else None
    return isinstance(history, dict) and "messages" in history


def read(record: Record) -> Conversation:
    chat = get(record, "chat", dict) or record
    history = get(chat, "history", dict)
    messages = get(history, "messages", dict)
    tree = Tree(record.get("created_at") or chat.get("timestamp"))
    for key in messages:
        message = get(messages, key, dict)
        parent = get(message, "parentId", str)
        if text := _text(message, tree):
            model = get(message, "model", str)
            tree.add(
                key,
                parent,
                message.get("timestamp"),
                message=checked(said(str(message.get("role")), text)),
                metadata={"model": model} if model else {},
            )
        else:
            tree.hide(key, parent, "empty messages")
    return tree.conversation(
        "open-webui",
        get(record, "id", str) or get(chat, "id", str),
        get(record, "title", str) or get(chat, "title", str),
        get(history, "currentId", str),
    )


def _text(message: Record, tree: Tree) -> str:
    text = get(message, "content", str)
    if message.get("role") != "user":
        for kind in _STEP.findall(text):
            tree.left_out["reasoning steps" if kind == "reasoning" else "tool steps"] += 1
        text = _STEP.sub("", text)
    if not text.strip():
        answers = (item for item in objects(message, "output") if item.get("type") == "message")
        text = paragraphs(get(p, "text", str) for item in answers for p in objects(item, "content"))
    names = (get(file, "name", str) for file in objects(message, "files"))
    return paragraphs([text, *(f"[file: {name}]" if name else "[image]" for name in names)])
