"""Where requests go: the endpoint in the settings, or the one chosen on the page since."""

import re
import threading
import time
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import urlsplit

from moorline.engine import Engine
from moorline.errors import InvalidInputError, ModelError
from moorline.llm import Model
from moorline.llm.client import DEFAULT_BASE_URL
from moorline.phrases.problems import Problem
from moorline.server.loops import Loops
from moorline.store import properties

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
        return (self.base_url or DEFAULT_BASE_URL).strip().rstrip("/")

    @property
    def shown_url(self) -> str | None:
        """Without the password that an address from the environment may carry."""
        return self.base_url and re.sub(r"(?<=//)[^/]*@", "", self.base_url, count=1)


class Upstream:
    """Each use reads the store, so that all server processes agree. Its methods block."""

    def __init__(self, engine: Engine, loops: Loops) -> None:
        settings = engine.settings
        self._runtime, self._loops = engine.runtime, loops
        self._configured = Endpoint(
            settings.upstream, settings.model, settings.api_key.get_secret_value()
        )
        # Hashed, since an address from the environment may hold a password.
        address = f"upstream:{self._configured.url!a}".encode()
        self._address_digest = engine.runtime.store.vault.digest(address).hex()
        self._in_use = self._configured
        self._own_model = None if settings.model else engine.runtime.model
        self._switching = threading.Lock()
        self._next_look = 0.0

    def current(self) -> Endpoint:
        store, configured = self._runtime.store, self._configured
        if not (saved := properties.load_property(store, _PROPERTY)):
            return configured
        chosen = configured
        # The later choice wins: a flag or variable that has changed since outranks the page.
        if saved["replaces"]["address"] == self._address_digest:
            unchanged = saved["replaces"]["model"] == configured.model
            chosen = Endpoint(saved["base_url"], saved["model"] if unchanged else configured.model)
        if (key := properties.load_upstream_key(store, chosen.url)) is None:
            key = configured.key if chosen.url == configured.url else ""
        return replace(chosen, key=key)

    def proposed(self, base_url: str | None, model: str | None, key: str | None) -> Endpoint:
        """A checked endpoint. Given no key it has the current one, at the same address only."""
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
        self._loops.refuse_address(url)
        return endpoint

    def save(self, base_url: str | None, model: str | None, key: str | None) -> None:
        store, endpoint = self._runtime.store, self.proposed(base_url, model, key)
        configured = (self._configured.url, self._configured.key)
        # A key from the environment stays there, and is not copied into a file.
        inherited = (endpoint.url, endpoint.key) == configured or (not endpoint.key and key is None)
        properties.save_upstream_key(store, endpoint.url, None if inherited else endpoint.key)
        chosen = {"base_url": endpoint.base_url, "model": endpoint.model}
        replaced = {"address": self._address_digest, "model": self._configured.model}
        properties.save_property(store, _PROPERTY, chosen | {"replaces": replaced})

    def is_ready(self) -> bool:
        """Whether there is a model to try. This also has the engine use the current one."""
        with self._switching:
            if (endpoint := self.current()) != self._in_use:
                self._runtime.switch_model(partial(self.client, endpoint), endpoint.model)
                self._in_use, self._next_look = endpoint, 0.0
        if self._own_model and self._runtime.model is self._own_model:
            return True
        return bool(endpoint.base_url or (endpoint.model and endpoint.key))

    def model(self) -> Model:
        """The one that answers on the page."""
        if not self.is_ready():
            raise ModelError(Problem.NO_MODEL_CHOSEN())
        return self._runtime.answering_model()

    def prepare_previews(self) -> None:
        """Learn the model and its window, so that a preview is what would be sent."""
        if self.is_ready() and time.monotonic() >= self._next_look:
            try:
                self._runtime.window_of(self._runtime.answering_model())
            except ModelError:
                self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS

    def client(self, endpoint: Endpoint, name: str | None = None) -> Model:
        settings = self._runtime.settings
        name = name or endpoint.model or ""
        return Model(name, endpoint.url, endpoint.key, settings.timeout, window=settings.window)
