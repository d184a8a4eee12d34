"""Remembers recent vectors, so that a question is not embedded again once it is a turn."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from moorline.text.embedding import Embedder, Vectors

_TEXTS_KEPT = 4096
_LONGEST_KEPT = 8000


class CachingEmbedder:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._recent: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return self._embedder.name

    @property
    def ready(self) -> bool:
        # A model that is on disk loads in a second, which is better spent than ranking without it.
        embedder = self._embedder
        return embedder.ready or (getattr(embedder, "installed", False) and embedder.wait())

    @property
    def status(self) -> str:
        return self._embedder.status

    def wait(self) -> bool:
        return self._embedder.wait()

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            vectors = {text: self._recent[text] for text in texts if text in self._recent}
        if missing := [text for text in dict.fromkeys(texts) if text not in vectors]:
            vectors |= zip(missing, self._embedder.embed(missing), strict=True)
            with self._lock:
                self._recent |= {t: vectors[t] for t in missing if len(t) <= _LONGEST_KEPT}
                while len(self._recent) > _TEXTS_KEPT:
                    self._recent.popitem(last=False)
        return np.array([vectors[text] for text in texts], np.float32)

    def clear(self) -> None:
        with self._lock:
            self._recent.clear()
