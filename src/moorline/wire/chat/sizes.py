"""How many tokens a message takes in a request, tool calls and images included."""

import base64
import binascii
import json
import math
import struct
from collections.abc import Iterable, Mapping
from typing import Any

from moorline.text.tokens import Tokenizer
from moorline.wire.chat.reading import MEDIA_BLOCKS

MESSAGE_OVERHEAD = 4
"""Three tokens of framing and one for the role, as in OpenAI's chat format."""
REPLY_OVERHEAD = 3

_IMAGE_BASE, _IMAGE_TILE, _TILE_PIXELS = 85, 170, 512
_UNSEEN_IMAGE = (1024, 1024)
_BASE64_PER_MEDIA_TOKEN = 400
_LEAST_MEDIA_TOKENS = 100


def message_tokens(message: Mapping[str, Any], count: Tokenizer, text: int | None = None) -> int:
    """`text` is the count of a plain-text content, where the caller has it already."""
    total = MESSAGE_OVERHEAD
    for field, value in message.items():
        if field == "role" or not value:
            continue
        if field != "content":
            total += 1 + data_tokens(value, count)
        elif isinstance(value, str):
            total += count(value) if text is None else text
        else:
            total += sum(_part_tokens(part, count) for part in value)
    return total


def framing_tokens(message: Mapping[str, Any], count: Tokenizer) -> int:
    """What a message takes with nothing in it. Messages that are merged share a name."""
    return message_tokens({"name": message.get("name")}, count)


def request_tokens(messages: Iterable[Mapping[str, Any]], tools: object, count: Tokenizer) -> int:
    sizes = (message_tokens(message, count) for message in messages)
    return sum(sizes) + (data_tokens(tools, count) if tools else 0) + REPLY_OVERHEAD


def data_tokens(value: object, count: Tokenizer) -> int:
    if isinstance(value, str):
        return count(value)
    return count(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def _part_tokens(part: Mapping[str, Any], count: Tokenizer) -> int:
    if isinstance(part.get("text"), str):
        return count(part["text"])
    if part.get("type") == "image_url":
        image = part.get("image_url")
        return _image_tokens(image if isinstance(image, dict) else {"url": image})
    if part.get("type") in MEDIA_BLOCKS:
        # No provider publishes a portable formula, so this only keeps them from being free.
        return max(_LEAST_MEDIA_TOKENS, len(str(part)) // _BASE64_PER_MEDIA_TOKEN)
    return data_tokens(part, count)


def _image_tokens(image: Mapping[str, Any]) -> int:
    """GPT-4o's rule: fit in 2048 pixels, shorten the short side to 768, and count tiles."""
    if image.get("detail") == "low":
        return _IMAGE_BASE
    width, height = _dimensions(str(image.get("url"))) or _UNSEEN_IMAGE
    scale = min(1, 2048 / max(width, height), 768 / min(width, height))
    across, down = (math.ceil(side * scale / _TILE_PIXELS) for side in (width, height))
    return _IMAGE_BASE + _IMAGE_TILE * across * down


def _dimensions(url: str) -> tuple[int, int] | None:
    """The size of an inline PNG. Other images are not decoded, and none is fetched."""
    try:
        header = base64.b64decode(url[:100].partition(";base64,")[2][:32])
        signature, width, height = struct.unpack(">4s12xII", header)
    except (binascii.Error, struct.error, ValueError):
        return None
    return (width, height) if signature == b"\x89PNG" and width and height else None
