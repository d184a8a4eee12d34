"""The knowledge bases that a session names."""

from collections.abc import Iterable
from difflib import get_close_matches

from moorline.errors import NotFoundError
from moorline.store.catalog import SessionInfo
from moorline.store.store import Store

AWAITED = "knowledge awaited"
"""In a session's progress: a knowledge base did not exist when it was named, so may be a typo."""


def find_knowledge(store: Store, reader: SessionInfo, name: str) -> SessionInfo | None:
    return store.catalog(reader.owner).find(name, credential=reader.credential, kind="knowledge")


def require_knowledge(store: Store, reader: SessionInfo, names: Iterable[str]) -> None:
    for name in names:
        if not find_knowledge(store, reader, name):
            raise NotFoundError(
                f"there is no knowledge base {name!r}. {_advice(store, reader, name)}"
            )


def _advice(store: Store, reader: SessionInfo, name: str) -> str:
    if reader.credential:
        return "Knowledge bases need a Moorline token as the API key."
    known = [base.name for base in store.catalog(reader.owner).page("knowledge")]
    if alike := get_close_matches(name, known, n=1):
        return f"Did you mean {alike[0]!r}?"
    return "Add documents to it first, or take its name off."
