"""A failed model call in words: the cause, the remedy, and what the server said."""

import re
from typing import Any

from moorline.errors import ModelError
from moorline.phrases.problems import Detail, Problem

_QUOTE_LIMIT = 400
_OVERFLOW = re.compile(
    "context_length_exceeded|exceeds the context window|prompt is too long|input token count"
    "|maximum context length|exceeded model token limit|exceed_context_size_error",
    re.IGNORECASE,
)


def refusal(endpoint: str, model: str, key: str, status: int | None, body: Any) -> ModelError:
    """The error for an HTTP error status, or (no status) an error sent in place of a reply."""
    text = str(body)
    if _OVERFLOW.search(text):
        cause = Problem.PROMPT_TOO_LONG(model=model)
    elif status == 401 and not key:
        cause = Problem.API_KEY_MISSING(endpoint=endpoint)
    elif status in (401, 403):
        cause = Problem.API_KEY_REFUSED(endpoint=endpoint, model=model)
    elif status == 402 or "insufficient_quota" in text:
        cause = Problem.OUT_OF_CREDIT(endpoint=endpoint)
    elif status == 429:
        cause = Problem.MODEL_RATE_LIMITED(endpoint=endpoint)
    elif "model_not_found" in text or (status == 404 and "model" in text.lower()):
        cause = Problem.NO_SUCH_MODEL(endpoint=endpoint, model=model)
    elif status in (404, 405):
        cause = Problem.NO_SUCH_API(endpoint=endpoint)
    elif status is None:
        cause = Problem.MODEL_FAILED_MIDWAY(endpoint=endpoint)
    elif status >= 500:
        cause = Problem.MODEL_SERVER_FAILED(endpoint=endpoint, status=status)
    else:
        cause = Problem.MODEL_REJECTED_REQUEST(endpoint=endpoint, status=status)
    said = quoted(body.get("message", body) if isinstance(body, dict) else body, key)
    return ModelError(cause, status, quoting=said and Detail.SERVER_SAID(words=said))


def quoted(said: Any, key: str) -> str:
    """Another party's words, on one short line and without the API key."""
    text = str(said or "")
    if key:
        # A short key such as "x" is hidden only where it stands alone, so that words survive.
        pattern = re.escape(key) if len(key) >= 8 else rf"\b{re.escape(key)}\b"
        text = re.sub(pattern, "[API key]", text)
    text = " ".join(text.split())
    return text if len(text) <= _QUOTE_LIMIT else f"{text[:_QUOTE_LIMIT]}…"
