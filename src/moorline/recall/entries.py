"""What goes into an index, and what is asked of it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from moorline.embed.embedder import Vectors
from moorline.text.passages import Passage

Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating]


@dataclass(frozen=True, slots=True)
class Entry:
    """A message or a piece of material. `role` is a message's role or a node's kind."""

    text: str
    passages: tuple[Passage, ...]
    role: str
    speaker: str | None = None
    at: datetime | None = None
    document: bool = False

    @property
    def material(self) -> bool:
        """Whether it is something to consult, as opposed to something said."""
        return self.document or self.role not in ("user", "assistant", "tool")

    @property
    def by_user(self) -> bool:
        return self.role == "user" and not self.document


@dataclass(frozen=True, slots=True)
class Query:
    """The new message. `hint` holds words from recent turns, which count for less than its own."""

    text: str
    vector: Vectors | Callable[[], Vectors | None] | None = None
    """A function is called at most once, and late, so that another thread can be embedding."""
    now: datetime | None = None
    hint: str = ""


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    shifts: Ints = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return shifts + np.arange(len(shifts))
