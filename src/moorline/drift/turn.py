"""A turn as drift detection sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from moorline.drift.cues import VAGUE_TERMS, SurfaceCues, read
from moorline.embed.embedder import Vectors
from moorline.wire import RESULT_ROLES, SYSTEM_ROLES

LOOKBACK = 10
"""How many turns before a message bear on its verdict."""

_EDGE_TERMS = 100
_NOT_SPEAKERS = (*RESULT_ROLES, *SYSTEM_ROLES)


@dataclass(eq=False)
class Turn:
    """`terms` come from `moorline.text.terms.terms`; `vector` has length one, if there is one."""

    role: str
    text: str
    terms: Sequence[str]
    vector: Vectors | None = None

    @cached_property
    def wording(self) -> SurfaceCues:
        return read(self.text)

    @cached_property
    def subject(self) -> set[str]:
        """The terms that may say what the turn is about, from both ends of a long one."""
        terms = self.terms
        if len(terms) > 2 * _EDGE_TERMS:
            terms = [*terms[:_EDGE_TERMS], *terms[-_EDGE_TERMS:]]
        return set(terms) - VAGUE_TERMS


def spoken(recent: Sequence[Turn]) -> list[Turn]:
    """The last turns in which someone said something, newest first. Tool traffic is left out."""
    return [
        turn
        for turn in reversed(recent[-LOOKBACK:])
        if turn.text and not turn.text.isspace() and turn.role not in _NOT_SPEAKERS
    ]


def subjects(turns: Sequence[Turn]) -> set[str]:
    return set().union(*(turn.subject for turn in turns))


def leading(turn: Turn, limit: int) -> list[str]:
    """The first few of the terms in the turn's `subject`."""
    distinct = dict.fromkeys(turn.terms[:_EDGE_TERMS])
    return [term for term in distinct if term not in VAGUE_TERMS][:limit]
