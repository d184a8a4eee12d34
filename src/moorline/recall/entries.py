"""What goes into an index, and what is asked of it."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from moorline.text.embedding import Vectors
from moorline.text.passages import Passage

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.floating]


class Voice(IntEnum):
    """Whose words an entry holds, as far as ranking cares."""

    USER = 0
    REPLY = 1
    MATERIAL = 2


_VOICES = {"user": Voice.USER, "assistant": Voice.REPLY, "tool": Voice.REPLY}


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
    def voice(self) -> Voice:
        return Voice.MATERIAL if self.document else _VOICES.get(self.role, Voice.MATERIAL)


@dataclass(frozen=True, slots=True)
class Query:
    """The new message. `hint` holds words from recent turns, which count for less than its own."""

    text: str
    vector: Vectors | None = None
    now: datetime | None = None
    hint: str = ""


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
