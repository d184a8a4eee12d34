"""The parts that an engine's sessions share, built from its settings."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from moorline.assemble.policy import Policy
from moorline.embed.caching import CachingEmbedder
from moorline.embed.embedder import Embedder, FunctionEmbedder
from moorline.embed.minilm import LocalEmbedder
from moorline.errors import ModelError
from moorline.graph.analysis import Analyser
from moorline.llm import Model, ModelWindow
from moorline.memory.worker import Routine, Worker
from moorline.phrases.problems import Problem
from moorline.settings import Settings
from moorline.store.catalog import SessionInfo
from moorline.store.replica import Replica, Services
from moorline.store.replicas import Replicas
from moorline.store.spaces import name_space
from moorline.store.store import Store
from moorline.text.tokens import Tokenizer
from moorline.turn.masking import Mask, MaskingModel
from moorline.turn.request import Snippet

Retriever: TypeAlias = Callable[[str], Iterable[str | Snippet]]
EmbedderSource: TypeAlias = Embedder | Callable[[list[str]], Any] | str

_REMOTE = "openai:"
_SCRUB_PATIENCE = 2.0


class Runtime:
    def __init__(
        self,
        settings: Settings,
        *,
        policy: Policy,
        tokenizer: Tokenizer,
        embedder: EmbedderSource,
        model: Model | None,
        memory_model: Model | None,
        retriever: Retriever | None,
    ) -> None:
        self.settings = settings
        self.policy = policy
        self.retriever = retriever
        self.model = model or (self._named(settings.model) if settings.model else None)
        self._last_window: tuple[Model | None, ModelWindow | None] = None, None
        self._endpoint: Callable[[str], Model] | None = self._named if settings.upstream else None
        self._others: dict[str, Model] = {}
        self.store = Store(settings.db, key=settings.secret, redact=settings.redact)
        try:
            self.memory_model = memory_model
            if settings.memory_model and not memory_model:
                self.memory_model = self._named(settings.memory_model)
            if self.memory_model and settings.mask_upstream:
                self.memory_model = MaskingModel(self.memory_model, self.mask)
            chosen = self._embedder(embedder)
            namer = partial(name_space, self.store.database)
            caching = None if chosen is None else CachingEmbedder(chosen, namer)
            self.services = Services(self.store, Analyser(tokenizer), caching)
        except BaseException:
            self.store.close()
            raise
        self.replicas = Replicas(self.services, settings.cache_mb * 2**20)
        if caching:
            caching.space.on_late_name = self.replicas.drop
        routine = Routine(
            self.memory_model, settings.summary_every, settings.idle_seconds, policy.drift_threshold
        )
        self.worker = Worker(self.replicas, routine)
        self.services.on_work, self.services.on_erase = self.worker.wake, self.scrub
        if settings.background:
            self.worker.start()

    def answering_model(self, name: str | None = None) -> Model:
        """The model named here or in the settings, or else the endpoint's only one."""
        if name and not (self.model and self.model.name == name):
            if name not in self._others:
                self._others[name] = (self._endpoint or self._named)(name)
            return self._others[name]
        if self.model:
            return self.model
        if not (endpoint := self._endpoint):
            raise ModelError(Problem.NO_MODEL())
        names = endpoint("").models()
        if len(names) != 1:
            offered = ", ".join(names[:8]) or "none"
            raise ModelError(Problem.MODEL_NOT_NAMED(offered=offered))
        self.model = model = endpoint(names[0])
        return model

    def switch_model(self, endpoint: Callable[[str], Model], name: str | None) -> None:
        """Answer from now on at another endpoint, which makes a model from its name."""
        self._endpoint, self._others = endpoint, {}
        self.model = endpoint(name) if name else None

    def window_of(self, model: Model) -> ModelWindow | None:
        """This may ask the model's endpoint."""
        window = model.window() or self.set_window
        if model is self.model:
            self._last_window = model, window
        return window

    def preview_window(self) -> ModelWindow | None:
        """The answering model's, as last learnt. Only a first preview may ask its endpoint."""
        learnt_for, window = self._last_window
        if not self.model:
            return self.set_window
        return window if learnt_for is self.model else self.window_of(self.model)

    def mask(self, replica: Replica | None = None) -> Mask:
        """For one call to a model. It hides nothing unless `mask_upstream` is set."""
        return Mask(self.store.vault if self.settings.mask_upstream else None, replica)

    def is_archived(self, info: SessionInfo) -> bool:
        return info.archived or info.active < time.time() - self.settings.archive_days * 86400

    def scrub(self) -> None:
        """Clear what was deleted out of caches and files."""
        if self.services.embedder:
            self.services.embedder.clear()
        self.replicas.forget_derived()
        self.store.scrub(_SCRUB_PATIENCE)

    def close(self) -> None:
        self.worker.close()
        self.replicas.drop()
        self.store.close()
        for model in filter(None, (self.model, *self._others.values())):
            model.close()

    @property
    def set_window(self) -> ModelWindow | None:
        return ModelWindow(self.settings.window, "setting") if self.settings.window else None

    def _named(self, name: str) -> Model:
        settings = self.settings
        key = settings.api_key.get_secret_value()
        return Model(name, settings.upstream, key, settings.timeout, window=settings.window)

    def _embedder(self, source: EmbedderSource) -> Embedder | None:
        if not isinstance(source, str):
            if not callable(source):
                return source
            name = getattr(source, "__qualname__", type(source).__qualname__)
            return FunctionEmbedder(source, name)
        if source.lower() in ("none", "off"):
            return None
        if not source.startswith(_REMOTE):
            return LocalEmbedder(None if source == "local" else Path(source))
        remote = self._named(source.removeprefix(_REMOTE))

        return FunctionEmbedder(lambda texts: remote.embed(self.mask().hide(texts)), source)
