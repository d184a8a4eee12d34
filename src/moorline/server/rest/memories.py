"""The task, facts and summary."""

from datetime import datetime
from typing import Literal

from typing_extensions import TypedDict

import moorline
from moorline import MemoryType, State, Status
from moorline.server.rest.routing import Body, Chat, Limit, Offset, Page, new_router, page_of

router = new_router("memory")

_MEMORIES = "/sessions/{session}/memories"


class Memory(TypedDict):
    id: str
    type: MemoryType
    text: str
    category: str
    key: str
    quote: str
    status: Status
    state: State
    sources: list[str]
    superseded_by: str | None
    at: datetime
    version: int


class NewMemory(Body):
    type: Literal["task", "fact"]
    text: str


class MemoryEdit(Body):
    version: int | None = None
    text: str | None = None
    status: Literal["active", "rejected"] | None = None


@router.get(_MEMORIES)
def list_memories(
    chat: Chat, focus: str | None = None, cursor: Offset = 0, limit: Limit = 5000
) -> Page[Memory]:
    """All that are visible from the focus: superseded, uncertain and rejected ones too."""
    return page_of(list(map(_shape, chat.memory.all(focus))), cursor, limit)


@router.post(_MEMORIES, status_code=201)
def add_memory(given: NewMemory, chat: Chat) -> Memory:
    """A task replaces the standing one."""
    book = chat.memory
    added = book.set_task(given.text) if given.type == "task" else book.add(given.text)
    assert added
    return _shape(added)


@router.patch(f"{_MEMORIES}/{{memory}}")
def edit_memory(memory: str, given: MemoryEdit, chat: Chat) -> Memory:
    """New text, or making one active, gives a new memory. The old one stays as history."""
    return _shape(chat.memory.edit(memory, **dict(given)))


@router.delete(f"{_MEMORIES}/{{memory}}", status_code=204)
def delete_memory(memory: str, chat: Chat) -> None:
    chat.delete(chat.memory.get(memory).id)


def _shape(memory: moorline.Memory) -> Memory:
    return {
        "id": memory.id,
        "type": memory.type,
        "text": memory.text,
        "category": memory.category,
        "key": memory.key,
        "quote": memory.quote,
        "status": memory.status,
        "state": memory.node.state,
        "sources": [source.id for source in memory.sources],
        "superseded_by": memory.superseded_by.id if memory.superseded_by else None,
        "at": memory.node.at,
        "version": memory.node.version,
    }
