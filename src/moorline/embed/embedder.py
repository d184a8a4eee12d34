"""What Moorline asks of an embedder, and a wrapper that makes one of any function."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from moorline.errors import ModelError
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Problem, Status
from moorline.text.tokens import well_formed

Vectors: TypeAlias = NDArray[np.float32]


class Embedder(Protocol):
    """Turns texts into vectors whose dot product says how close they are in meaning."""

    @property
    def name(self) -> str:
        """For messages. Models are told apart by the vectors that they give."""

    @property
    def ready(self) -> bool:
        """Whether `embed` works now. Never blocks, but may start loading in the background."""

    @property
    def status(self) -> Phrase:
        """The state in plain words, with the reason when it is not ready."""

    def wait(self) -> bool:
        """Block until ready (True), or until loading has failed or timed out (False)."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit row for each text. Safe from any thread. Fails with `ModelError`."""


class FunctionEmbedder:
    """An embedder made of any function from a list of texts to their vectors."""

    ready = True
    status = Status.EMBEDDER_READY()

    def __init__(self, fn: Callable[[list[str]], ArrayLike], name: str) -> None:
        self.name = name
        self._fn = fn

    def wait(self) -> bool:
        return True

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, 0), np.float32)
        try:
            vectors = np.asarray(self._fn([well_formed(text) for text in texts]), np.float32)
        except ModelError:
            raise
        except Exception as error:
            summary = Problem.EMBEDDER_RAISED(name=self.name, exception=type(error).__name__)
            raise ModelError(summary, quoting=str(error)) from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise ModelError(
                Problem.EMBEDDER_WRONG_SHAPE(name=self.name, shape=vectors.shape, texts=len(texts))
            )
        if not np.isfinite(vectors).all():
            raise ModelError(Problem.EMBEDDER_NOT_FINITE(name=self.name))
        return unit(vectors)


def unit(vectors: Vectors) -> Vectors:
    """Scale along the last axis to length one. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Vectors = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled
