"""Remembers recent vectors, so that a question is not embedded again once it is a turn."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future

import numpy as np

from moorline.embed.embedder import Embedder, Vectors
from moorline.embed.minilm import LocalEmbedder
from moorline.embed.spaces import Space, SpaceNamer
from moorline.phrases.phrase import Phrase

_TEXTS_KEPT = 4096
_LONGEST_KEPT = 8000
_BEGUN_KEPT = 64


class CachingEmbedder:
    def __init__(self, embedder: Embedder, name_space: SpaceNamer) -> None:
        self._embedder = embedder
        self._local = embedder if isinstance(embedder, LocalEmbedder) else None
        self.space = Space(embedder, name_space)
        self._recent: OrderedDict[str, Vectors] = OrderedDict()
        self._begun: dict[str, Future[Vectors]] = {}
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        """Once it has embedded anything, no other model has this name."""
        given, space = self._embedder.name, self.space.name
        return given if space in (None, given) else f"{given} ({space})"

    @property
    def ready(self) -> bool:
        # A model that is on disk loads in a second, which is better spent than ranking without it.
        return self._embedder.ready or bool(self._local and self._local.installed and self.wait())

    @property
    def status(self) -> Phrase:
        # A caller's own embedder may give plain text.
        return Phrase.of(self._embedder.status)

    def wait(self) -> bool:
        return self._embedder.wait()

    def expect(self, text: str) -> None:
        """Start on a text that will probably be asked for, if the embedder can work ahead."""
        local = self._local
        if local and local.ready and text not in self._recent and text not in self._begun:
            future = local.begin(text)
            with self._lock:
                self._begun[text] = future
                if len(self._begun) > _BEGUN_KEPT:
                    del self._begun[next(iter(self._begun))]

    def embed(self, texts: Sequence[str]) -> Vectors:
        self.space.identify()
        with self._lock:
            vectors = {text: self._recent[text] for text in texts if text in self._recent}
            begun = {text: self._begun.pop(text) for text in texts if text in self._begun}
        made = {text: future.result()[0] for text, future in begun.items()}
        if missing := [t for t in dict.fromkeys(texts) if t not in vectors and t not in made]:
            made |= zip(missing, self._embedder.embed(missing), strict=True)
        if made:
            vectors |= made
            with self._lock:
                self._recent |= {t: made[t] for t in made if len(t) <= _LONGEST_KEPT}
                while len(self._recent) > _TEXTS_KEPT:
                    self._recent.popitem(last=False)
        return np.array([vectors[text] for text in texts], np.float32)

    def clear(self) -> None:
        with self._lock:
            self._recent.clear()
            self._begun.clear()
