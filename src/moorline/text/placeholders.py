"""Puts sensitive values back where their placeholders stand."""

import re
from collections.abc import Mapping
from typing import Any

PLACEHOLDER = re.compile(r"\[\w{2,5}:[a-s]{16}\]")
_LONGEST = 24


def restored(value: Any, found: Mapping[str, str]) -> Any:
    """JSON data with each value of `found` in place of its key."""
    if not found:
        return value
    if isinstance(value, str):
        return PLACEHOLDER.sub(lambda match: found.get(match[0], match[0]), value)
    if isinstance(value, dict):
        return {key: restored(item, found) for key, item in value.items()}
    return [restored(item, found) for item in value] if isinstance(value, list) else value


class Restorer:
    """Puts sensitive values back into streamed text, in which a placeholder may be split."""

    def __init__(self, placeholders: Mapping[str, str]) -> None:
        self._placeholders = placeholders
        self._held = ""

    def feed(self, text: str) -> str:
        text = str(restored(self._held + text, self._placeholders))
        opening = text.rfind("[", max(len(text) - _LONGEST, 0))
        unfinished = opening >= 0 and any(p.startswith(text[opening:]) for p in self._placeholders)
        self._held = text[opening:] if unfinished else ""
        return text.removesuffix(self._held)

    def flush(self) -> str:
        held, self._held = self._held, ""
        return held
