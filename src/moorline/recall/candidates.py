"""What the ranker needs to know of one source's passages, wherever those are kept."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from moorline.embed.embedder import Vectors
from moorline.recall.entries import Entry, Flags, Floats, Ints


class Traits(NamedTuple):
    """The features that do not depend on the query, with a value for each passage."""

    tokens: Floats
    length: Floats
    """In terms."""
    time: Floats
    """In days since the epoch; NaN when unknown."""
    user: Flags
    material: Flags
    embedded: Flags
    opens_entry: Flags
    thread: Ints
    """Only passages of one thread are neighbours. Thread 0 is a conversation's own path."""


class Candidates(Protocol):
    """The passages that a source offers for one query, numbered from 0 in reading order.

    Where a method takes `at`, those numbers ascend.
    """

    traits: Traits
    dimensions: int
    """Of their vectors; 0 if they have none."""
    baseline: float
    """The cosine that their embedder gives to unrelated texts."""

    def holding(self, terms: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        """Every match: which of the terms, which passage, and how many times."""

    def spoken_by(self, term: str) -> Flags | None:
        """The passages said by anyone whom a term names, or None if there are none."""

    def along(self, direction: Vectors) -> Floats:
        """How far each passage's vector points in a direction; zero where it has none."""

    def centres(self, at: Ints) -> Vectors:
        """One unit vector for each of some embedded passages."""

    def pieces(self, at: Ints) -> list[bytes]:
        """The stored vectors of some passages' sentences."""

    def readings(self, at: Ints) -> tuple[NDArray[np.int32], NDArray[np.uint16]]:
        """Some passages' statement cues and sketches, as `cues.py` makes them."""

    def locate(self, at: Ints) -> tuple[Ints, Ints]:
        """Some passages' slots, and their numbers within those entries."""

    def entry(self, slot: int) -> Entry: ...
