"""Tells embedders apart by what they do. A name or an address says nothing of the model."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

import numpy as np

from moorline.embed.embedder import Embedder, Vectors
from moorline.embed.minilm import MODEL
from moorline.errors import ModelError, StoreError
from moorline.phrases.problems import Problem

# Stores know their models by these, so a change would have every text embedded again.
_PROBES = (
    "The quick brown fox jumps over the lazy dog.",
    "Why was invoice 4,096 paid twice in March?",
    "for row in rows: total += row.price",
    "I can't eat shellfish, and my flight leaves at noon.",
    "长对话会偏离主题，所以要记住重点。",
    "明天去杭州的火车几点开？",
)
_NOISE = 0.15
"""How far a probe's vector may move between calls, as a share of its distance from the others."""


SpaceNamer: TypeAlias = Callable[[bytes, Callable[[bytes], bool]], str]
"""Given a sample and a test for likeness to it, the name that a store has for that space."""


class Space:
    """The vector space of one embedder. It is asked for the probes once, when first needed."""

    def __init__(self, embedder: Embedder, name_space: SpaceNamer) -> None:
        self._embedder, self._name_space = embedder, name_space
        self._private_name = secrets.token_hex(6)
        self._asked = self._missed = False
        self.name = MODEL if embedder.name == MODEL else None
        """None until it is known."""
        self.on_late_name: Callable[[], None] = lambda: None
        """Called if stored vectors were passed over for want of the name."""

    def identify(self) -> str:
        """The name. Fails with `ModelError` if the embedder does."""
        if not self.name:
            self._asked = True
            self.name = self._name_for(self._embedder.embed(_PROBES))
            if self._missed:
                self.on_late_name()
        return self.name

    def name_for_reading(self) -> str | None:
        """The name, unless that would mean waiting for the embedder or trying it again."""
        if not (self.name or self._asked) and self._embedder.ready:
            with suppress(ModelError):
                self.identify()
        self._missed |= not self.name
        return self.name

    def _name_for(self, probed: Vectors) -> str:
        tolerance = _NOISE * _distance(probed, np.roll(probed, 1, axis=0))

        def is_alike(sample: bytes) -> bool:
            other = np.frombuffer(sample, "<f2")
            return other.size == probed.size and _distance(probed, other) < tolerance

        # One that cannot tell the probes apart, such as a short list of keywords, might be any.
        if len(np.unique(probed.round(3), axis=0)) <= len(_PROBES) // 2:
            return self._private_name
        try:
            return self._name_space(probed.astype("<f2").tobytes(), is_alike)
        except StoreError as error:
            raise ModelError(Problem.EMBEDDER_NOT_NOTED()) from error


def _distance(one: Vectors, other: Vectors) -> float:
    return float(np.linalg.norm(one.ravel() - other.ravel()))
