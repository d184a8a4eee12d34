"""Small exports in the shape of each app's own."""

import io
import json
import zipfile

from moorline.formats import Upload


def upload(value, name="export.json", **style):
    return Upload(name, json.dumps(value, **style).encode())


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(
                name, content if isinstance(content, str | bytes) else json.dumps(content)
            )
    return stream.getvalue()


def chatgpt_node(parent, role, text, at=None, kind="text", **fields):
    content = {"content_type": kind, "parts": text if isinstance(text, list) else [text]}
    message = {"author": {"role": role}, "content": content, "create_time": at and 1.7e9 + at}
    return {"parent": parent, "message": message | fields}


def chatgpt(identity="trip"):
    """Children come before parents, and the open branch is not the newest."""
    picture = {"content_type": "image_asset_pointer", "asset_pointer": "file-service://x"}
    city, sources = '\ue200entity\ue202["city","Porto"]\ue201', "\ue200cite\ue202turn0\ue201【3†a】"
    answer = f"Try {city}.{sources}"
    return {
        "id": identity,
        "title": "Trip",
        "create_time": 1.7e9,
        "current_node": "porto",
        "default_model_slug": "gpt-4o",
        "mapping": {
            "lyon": chatgpt_node("ask", "assistant", "Try Ly", 9, status="in_progress"),
            "porto": chatgpt_node("found", "assistant", answer, 5),
            "found": chatgpt_node("search", "tool", "results", 4),
            "search": chatgpt_node("think", "assistant", "search(trips)", 3, recipient="web"),
            "think": chatgpt_node("ask", "assistant", "hm", 2, "thoughts"),
            "ask": chatgpt_node("system", "user", ["去哪里玩？", picture], None, "multimodal_text"),
            "system": chatgpt_node("root", "system", ""),
            "root": {"parent": None, "message": None},
        },
    }


def claude():
    def turn(key, parent, sender, minute, *blocks, **fields):
        return {
            "uuid": key,
            "parent_message_uuid": parent,
            "sender": sender,
            "created_at": f"2025-03-14T09:0{minute}:00Z",
            "text": "",
            "content": [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks],
            **fields,
        }

    notes = [{"file_name": "notes.txt", "extracted_content": "The boiler is from 1998."}]
    script = {"title": "Check", "language": "python", "content": "print(1)"}
    artifact = {"type": "tool_use", "name": "artifacts", "input": script}
    return {
        "uuid": "boiler",
        "name": "Boiler",
        "chat_messages": [
            turn(
                "a", "00000000-0000-4000-8000-000000000000", "human", 1, "Age?", attachments=notes
            ),
            turn("b", "a", "assistant", 2, {"type": "thinking", "thinking": "hm"}, "Old."),
            turn("c", "a", "assistant", 3, "Very old.", artifact),
        ],
    }


def open_webui():
    def turn(parent, role, content, second):
        return {"parentId": parent, "role": role, "content": content, "timestamp": 1.7e9 + second}

    messages = {
        "a": turn(None, "user", "2+2?", 1),
        "b": turn("a", "assistant", '<details type="reasoning">\nhm\n</details>\n4', 2),
        "c": turn(None, "user", "2+3?", 3),
    }
    chat = {"title": "Sums", "history": {"currentId": "b", "messages": messages}}
    return {"id": "sums", "chat": chat}


def said(*texts):
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "content": text} for n, text in enumerate(texts)]


def card(key, text, x=0, y=0, **fields):
    place = {"x": x, "y": y, "width": 100, "height": 50}
    return {"id": key, "type": "text", "text": text, **place, **fields}


def arrows(*pairs):
    return [{"id": start + end, "fromNode": start, "toNode": end} for start, end in pairs]
