"""A failed model call in words: the cause, the remedy, and what the server said."""

import re
from typing import Any

from moorline.errors import ModelError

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
        cause = (
            f"The prompt is too long for {model!r}. "
            "Lower the budget, or set the model's window so that prompts are made to fit"
        )
    elif status == 401 and not key:
        cause = f"{endpoint} needs an API key. Set OPENAI_API_KEY"
    elif status in (401, 403):
        cause = f"{endpoint} refused the API key. Check OPENAI_API_KEY and its access to {model!r}"
    elif status == 402 or "insufficient_quota" in text:
        cause = f"The account at {endpoint} is out of credit. Check its billing"
    elif status == 429:
        cause = f"{endpoint} is limiting the rate of requests. Wait, then try again"
    elif "model_not_found" in text or (status == 404 and "model" in text.lower()):
        cause = f"{endpoint} has no model {model!r}. Check the model's name"
    elif status in (404, 405):
        cause = f"No such API at {endpoint}. Check the base URL, which usually ends in /v1"
    elif status is None:
        cause = f"{endpoint} failed while answering. Try again"
    elif status >= 500:
        cause = f"{endpoint} failed with status {status}. Try again later"
    else:
        cause = f"{endpoint} rejected the request with status {status}"
    said = quoted(body.get("message", body) if isinstance(body, dict) else body, key)
    return ModelError(f"{cause}.", status, quoting=said and f"The server said: {said}")


def quoted(said: Any, key: str) -> str:
    """Another party's words, on one short line and without the API key."""
    text = str(said or "")
    if key:
        # A short key such as "x" is hidden only where it stands alone, so that words survive.
        pattern = re.escape(key) if len(key) >= 8 else rf"\b{re.escape(key)}\b"
        text = re.sub(pattern, "[API key]", text)
    text = " ".join(text.split())
    return text if len(text) <= _QUOTE_LIMIT else f"{text[:_QUOTE_LIMIT]}…"
