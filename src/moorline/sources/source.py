"""What a source of passages has to offer, and the search that ranks several as one."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Protocol

from moorline.assemble.inputs import Found
from moorline.recall import Candidates, Hit, Query, rank


class Source(Protocol):
    def candidates(self, query: Query) -> AbstractContextManager[Candidates]:
        """The passages that may bear on a query, with their features. They hold until it exits."""

    def found(self, hit: Hit) -> Found:
        """What a hit among those candidates stands for."""

    @property
    def has_misfits(self) -> bool:
        """Whether some of its stored vectors could not be used, when it was last searched."""


def search(query: Query, sources: Sequence[Source], limit: int) -> list[Found]:
    """Best first. The first source is the conversation that the query continues."""
    with ExitStack() as held:
        candidates = [held.enter_context(source.candidates(query)) for source in sources]
        return [sources[hit.source].found(hit) for hit in rank(query, candidates, limit)]
