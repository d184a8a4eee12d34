"""Where requests go: the endpoint in the settings, or one that was saved in the store since."""

import re
import threading
import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from moorline.errors import InvalidInputError, ModelError
from moorline.llm import Model
from moorline.llm.client import DEFAULT_BASE_URL
from moorline.phrases.problems import Problem
from moorline.store import properties
from moorline.turn.runtime import Runtime

_PROPERTY = "upstream"
_SECONDS_BETWEEN_LOOKS = 60


@dataclass(frozen=True, slots=True)
class Endpoint:
    base_url: str | None
    """As the user gave it. None means OpenAI's."""
    model: str | None
    key: str = field(default="", repr=False)

    @property
    def url(self) -> str:
        """The address that requests go to."""
        return (self.base_url or DEFAULT_BASE_URL).strip().rstrip("/")

    @property
    def shown_url(self) -> str | None:
        """Without the password that an address from the environment may carry."""
        return self.base_url and re.sub(r"(?<=//)[^/]*@", "", self.base_url, count=1)


class Upstream:
    """The choice of endpoint and model that all processes share. Get it from `Engine.upstream`."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._store, settings = runtime, runtime.store, runtime.settings
        self._configured = Endpoint(
            settings.upstream, settings.model, settings.api_key.get_secret_value()
        )
        # Hashed, since an address from the environment may hold a password.
        address = f"upstream:{self._configured.url!a}".encode()
        self._address_digest = self._store.vault.digest(address).hex()
        self._in_use = self._configured
        self._own_model = None if settings.model else runtime.model
        self._switching = threading.Lock()
        self._next_look = 0.0

    def current(self) -> Endpoint:
        """Return the saved endpoint, or the one in the settings if those have changed since."""
        saved = properties.load_property(self._store, _PROPERTY)
        return self._resolved(saved) if saved else self._configured

    def proposed(self, base_url: str | None, model: str | None, key: str | None) -> Endpoint:
        """Return the endpoint that `save` would store. Raises `InvalidInputError` if it is unfit.

        With no `key` it keeps the current one, but only if the address is the same.
        """
        base_url, model = ((text or "").strip() or None for text in (base_url, model))
        current, url = self.current(), Endpoint(base_url, model).url
        if key is None:
            key = current.key if url == current.url else ""
        endpoint = Endpoint(base_url, model, key.strip())
        try:
            self.client(endpoint)
        except ModelError as error:
            raise InvalidInputError(error.phrase) from None
        if urlsplit(url).username is not None or urlsplit(url).query:
            raise InvalidInputError(Problem.BASE_URL_HOLDS_SECRET())
        return endpoint

    def save(self, base_url: str | None, model: str | None, key: str | None) -> None:
        """Store a choice for every process to `follow`. It takes and raises as `proposed` does."""
        store, endpoint = self._store, self.proposed(base_url, model, key)
        configured = (self._configured.url, self._configured.key)
        # A key from the environment stays there, and is not copied into a file.
        inherited = (endpoint.url, endpoint.key) == configured or (not endpoint.key and key is None)
        properties.save_upstream_key(store, endpoint.url, None if inherited else endpoint.key)
        chosen = {"base_url": endpoint.base_url, "model": endpoint.model}
        replaced = {"address": self._address_digest, "model": self._configured.model}
        properties.save_property(store, _PROPERTY, chosen | {"replaces": replaced})

    def follow(self) -> bool:
        """Have the engine answer at the `current` endpoint. Returns whether it has one to try."""
        with self._switching:
            if (endpoint := self.current()) != self._in_use:
                self._switch(endpoint)
        if self._own_model and self._runtime.model is self._own_model:
            return True
        return bool(endpoint.base_url or (endpoint.model and endpoint.key))

    def adopt_saved(self) -> Model | None:
        """Have the engine answer at the saved endpoint, unless its settings name another.

        Unlike `follow`, it suits an engine that lacks the settings of the one that saved it.
        Returns a client for the endpoint, or None if nothing has changed.
        """
        if not (saved := properties.load_property(self._store, _PROPERTY)):
            return None
        endpoint, chosen = self._resolved(saved), Endpoint(saved["base_url"], saved["model"])
        if endpoint.url == chosen.url:
            endpoint = replace(endpoint, model=endpoint.model or chosen.model)
        elif endpoint.base_url or endpoint.model:
            return None
        else:  # It was saved over an upstream that this engine lacks, and this one names none.
            endpoint = self._with_key(chosen)
        with self._switching:
            self._switch(endpoint)
        return self.client(endpoint)

    def prepare_previews(self) -> None:
        """`follow`, and learn the model's window, so that `context` gives what would be sent."""
        if self.follow() and time.monotonic() >= self._next_look:
            try:
                self._runtime.window_of(self._runtime.answering_model())
            except ModelError:
                self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS

    def client(self, endpoint: Endpoint, name: str | None = None) -> Model:
        """Return a new `Model` at `endpoint`, by default the one that the endpoint names."""
        settings = self._runtime.settings
        name = name or endpoint.model or ""
        return Model(name, endpoint.url, endpoint.key, settings.timeout, window=settings.window)

    def _resolved(self, saved: dict[str, Any]) -> Endpoint:
        """`replaces` holds the settings at the time of saving, and so shows what has changed."""
        chosen = configured = self._configured
        if saved["replaces"]["address"] == self._address_digest:
            unchanged = saved["replaces"]["model"] == configured.model
            chosen = Endpoint(saved["base_url"], saved["model"] if unchanged else configured.model)
        return self._with_key(chosen)

    def _with_key(self, endpoint: Endpoint) -> Endpoint:
        if (key := properties.load_upstream_key(self._store, endpoint.url)) is None:
            key = self._configured.key if endpoint.url == self._configured.url else ""
        return replace(endpoint, key=key)

    def _switch(self, endpoint: Endpoint) -> None:
        self._runtime.switch_model(partial(self.client, endpoint), endpoint.model)
        self._in_use, self._next_look = endpoint, 0.0
