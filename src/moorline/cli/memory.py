"""`moorline memory`."""

from typing import TYPE_CHECKING, Annotated

import typer

from moorline.cli.lookup import catch_up, find_node, find_session, short
from moorline.cli.options import (
    LOCAL,
    Db,
    Json,
    Owner,
    SessionName,
    Wait,
    embedder_at_hand,
    group,
    open_existing,
    option,
)
from moorline.cli.terminal import say, say_json
from moorline.cli.views import show_memories

if TYPE_CHECKING:
    from moorline import Memory, Session

commands = group("memory", "List and correct what a session remembers.")

MemoryId = Annotated[str, typer.Argument(metavar="ID", help="From `moorline memory`.")]


def memories_of(chat: "Session", history: bool = False, focus: str | None = None) -> list["Memory"]:
    """The task, the facts, then the summary."""
    order = ("task", "fact", "summary")
    seen = [memory for memory in chat.memory.all(focus) if history or memory.standing]
    return sorted(seen, key=lambda memory: order.index(memory.type))


@commands.command("list")
def list_memories(
    session: SessionName = None,
    history: Annotated[
        bool, typer.Option("--all", help="Include the superseded, rejected and uncertain.")
    ] = False,
    as_json: Json = False,
    wait: Wait = False,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """List the task, facts and summary, with their sources."""
    with open_existing(db, embedder=embedder_at_hand(wait)) as engine:
        chat = find_session(engine, session, owner)
        catch_up(engine, chat, wait)
        memories = memories_of(chat, history)
    if as_json:
        say_json([_as_data(memory) for memory in memories])
    else:
        show_memories(memories)


@commands.command()
def add(
    text: str,
    category: Annotated[str | None, option("--category", "NAME", "Such as constraint.")] = None,
    key: Annotated[str | None, option("--key", "KEY", "Supersede the facts under it.")] = None,
    session: SessionName = None,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Add a fact."""
    with open_existing(db, embedder=embedder_at_hand()) as engine:
        chat = find_session(engine, session, owner)
        catch_up(engine, chat)
        say(f"Added {short(chat.memory.add(text, category, key).id)} to {chat.name}.")


@commands.command()
def correct(
    memory: MemoryId, text: str, session: SessionName = None, owner: Owner = LOCAL, db: Db = None
) -> None:
    """Put new text in a memory's place. The old text stays as history."""
    with open_existing(db) as engine:
        chat = find_session(engine, session, owner)
        corrected = chat.memory.correct(find_node(chat, memory).id, text)
        say(f"Corrected. It is now {short(corrected.id)}.")


@commands.command()
def reject(
    memory: MemoryId, session: SessionName = None, owner: Owner = LOCAL, db: Db = None
) -> None:
    """Keep a memory out of prompts for good."""
    with open_existing(db) as engine:
        chat = find_session(engine, session, owner)
        say(f"Rejected: {chat.memory.reject(find_node(chat, memory).id).text}")


@commands.command()
def task(
    text: Annotated[str | None, typer.Argument(help="Default: show the task.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Have no task.")] = False,
    session: SessionName = None,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Show, set or clear the task that every prompt carries."""
    if clear and text is not None:
        raise typer.BadParameter("give a task or --clear, not both")
    with open_existing(db, embedder=embedder_at_hand()) as engine:
        chat = find_session(engine, session, owner)
        catch_up(engine, chat)
        if clear or text is not None:
            chat.memory.set_task(text)
        standing = chat.memory.task
        say(
            f"The task of {chat.name}: {standing.text}" if standing else f"{chat.name} has no task."
        )


def _as_data(memory: "Memory") -> dict[str, object]:
    names = ("id", "type", "category", "key", "text", "quote", "status", "standing")
    sources = [source.id for source in memory.sources]
    return {name: getattr(memory, name) for name in names} | {"sources": sources}
