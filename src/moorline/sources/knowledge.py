"""The knowledge bases that a session names."""

from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches

from moorline.errors import NotFoundError
from moorline.store.catalog import SessionInfo
from moorline.store.replicas import Replicas
from moorline.store.store import Store


class UnknownKnowledgeError(NotFoundError):
    """A prompt made without the knowledge base would pass for one that found nothing in it."""


def find_knowledge(store: Store, reader: SessionInfo, name: str) -> SessionInfo | None:
    return store.catalog(reader.owner).find(name, credential=reader.credential, kind="knowledge")


def is_any_missing(store: Store, reader: SessionInfo, names: Iterable[str]) -> bool:
    return not all(find_knowledge(store, reader, name) for name in names)


def require_knowledge(store: Store, reader: SessionInfo, names: Iterable[str]) -> None:
    for name in names:
        if not find_knowledge(store, reader, name):
            raise UnknownKnowledgeError(
                f"there is no knowledge base {name!r}. {_advice(store, reader, name)}"
            )


def note_deleted_knowledge(replicas: Replicas, base: SessionInfo) -> None:
    """Sessions that named it before it was made have made no typo after all."""
    store = replicas.services.store
    for info in store.catalog(base.owner).page():
        if info.progress.awaits_knowledge and base.name in info.knowledge:
            others = (name for name in info.knowledge if name != base.name)
            awaited = is_any_missing(store, info, others)
            with suppress(NotFoundError), replicas.passing(info).edit() as editor:
                editor.note_progress(awaits_knowledge=awaited)


def _advice(store: Store, reader: SessionInfo, name: str) -> str:
    if reader.credential:
        return "Knowledge bases need a Moorline token as the API key."
    known = [base.name for base in store.catalog(reader.owner).page("knowledge")]
    if alike := get_close_matches(name, known, n=1):
        return f"Did you mean {alike[0]!r}?"
    return "Add documents to it first, or take its name off."
