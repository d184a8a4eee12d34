"""How many tokens a model takes: from the user's setting, then its server, then a catalogue."""

import hashlib
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

OLLAMA_DEFAULT = 4096
PROBE_TIMEOUT = 2.0
# Seconds an answer is kept. It is soon replaced while a server is starting or loading its model.
_LIFETIME = {"down": 0.0, "assumed": 5.0, "upstream": 600.0, "catalogue": 600.0, None: 60.0}


@dataclass(frozen=True)
class ModelWindow:
    """A model's context size.

    `source` is "setting", "upstream", "assumed" or "catalogue". `truncates` means that the server
    drops what does not fit without saying so, and then reports the usage of what was left.
    """

    tokens: int
    source: str
    truncates: bool = False


def find_window(
    base_url: str, api_key: str | None, model: str, setting: int | None = None
) -> ModelWindow | None:
    """The model's window, or None if nobody knows it.

    Never raises, and asks no host but `base_url`'s. Answers are cached; a miss blocks on the
    network, so async callers should run this in a thread.
    """
    if setting:
        return ModelWindow(setting, "setting")
    base_url = base_url.rstrip("/")
    entry = _entry(base_url, hashlib.sha256(ascii(api_key).encode()).digest(), model)
    with entry.lock:
        if time.monotonic() >= entry.expires:
            try:
                found = _ask_server(base_url, api_key, model) or _ask_catalogue(base_url, model)
                source = found.source if found else None
            except _DownError:
                found, source = _ask_catalogue(base_url, model), "down"
            # A server that is down, or has unloaded the model, does not undo what it reported.
            if source == "upstream" or not entry.window or entry.window.source != "upstream":
                entry.window = found
            entry.expires = time.monotonic() + _LIFETIME[source]
        return entry.window


class _DownError(Exception):
    """The server is not up yet, and may then allow far less than the catalogue says."""


@dataclass
class _Entry:
    window: ModelWindow | None = None
    expires: float = float("-inf")
    lock: threading.Lock = field(default_factory=threading.Lock)


@lru_cache(maxsize=1024)
def _entry(base_url: str, key_digest: bytes, model: str) -> _Entry:
    return _Entry()


def _ask_server(base_url: str, api_key: str | None, model: str) -> ModelWindow | None:
    import httpx2

    from moorline import network

    root = base_url.removesuffix("/v1")
    headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    with (
        suppress(httpx2.HTTPError, httpx2.InvalidURL, ValueError),
        network.client(headers=headers, timeout=PROBE_TIMEOUT) as http,
    ):

        def get(url: str) -> Any:
            try:
                response = http.get(url)
            except httpx2.ConnectError:
                raise _DownError from None
            # llama.cpp says so while it loads. At other paths it may be a gateway's "no such page".
            if response.status_code == 503 and url.endswith("/models"):
                raise _DownError
            with suppress(ValueError):
                return response.json() if response.is_success else None

        listed = _named(_at(get(f"{base_url}/models"), "data"), "id", model)
        if tokens := (
            _size(listed, "max_model_len")  # vLLM
            or _size(listed, "top_provider", "context_length")  # OpenRouter
            or _size(listed, "context_length")
            or _size(listed, "max_input_tokens")  # Anthropic
            or _size(get(f"{root}/props"), "default_generation_settings", "n_ctx")  # llama.cpp
        ):
            return ModelWindow(tokens, "upstream")
        loaded = _at(get(f"{root}/api/ps"), "models")  # Ollama
        if isinstance(loaded, list):
            tokens = _size(_named(loaded, "name", model, f"{model}:latest"), "context_length")
            return ModelWindow(tokens or OLLAMA_DEFAULT, "upstream" if tokens else "assumed", True)
    return None


def _ask_catalogue(base_url: str, model: str) -> ModelWindow | None:
    from genai_prices.data_snapshot import get_snapshot

    # By address first; failing that by name, for gateways that serve other vendors' models.
    for url, name in ((base_url, model), (None, model.rpartition("/")[2])):
        with suppress(LookupError):
            _, info = get_snapshot().find_provider_model(name, None, None, url)
            if info.context_window:
                return ModelWindow(info.context_window, "catalogue")
    return None


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _size(value: Any, *path: str) -> int | None:
    size = _at(value, *path)
    return size if isinstance(size, int) and size > 0 else None


def _named(entries: Any, key: str, *names: str) -> Any:
    wanted = {name.lower() for name in names}
    entries = entries if isinstance(entries, list) else []
    return next((entry for entry in entries if str(_at(entry, key)).lower() in wanted), None)
