"""A turn as drift detection sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

from moorline.text.embedding import Vectors

LOOKBACK = 10
"""How many turns before a message bear on its verdict."""


@dataclass(frozen=True, slots=True, eq=False)
class Turn:
    """`terms` come from `moorline.text.terms.terms`; `vector` has length one, if there is one."""

    role: str
    text: str
    terms: Sequence[str]
    vector: Vectors | None = None


def spoken(recent: Sequence[Turn]) -> list[Turn]:
    """The last turns that have any text (a tool call has none), newest first."""
    return [turn for turn in reversed(recent[-LOOKBACK:]) if turn.text and not turn.text.isspace()]
