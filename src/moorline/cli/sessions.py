"""`moorline sessions`."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moorline.cli.lookup import all_sessions, find_any_session, find_session, pick, short
from moorline.cli.options import LOCAL, Db, Json, Owner, Yes, group, open_existing
from moorline.cli.terminal import inert, one_line, say, say_json, say_table
from moorline.cli.views import moment, show_nodes
from moorline.errors import InvalidInputError, NotFoundError

if TYPE_CHECKING:
    from moorline.base_session import BaseSession

commands = group("sessions", "List, archive and delete sessions.")

Named = Annotated[str, typer.Argument(metavar="SESSION", help="A name or an id.")]


@commands.command("list")
def list_sessions(as_json: Json = False, owner: Owner = LOCAL, db: Db = None) -> None:
    """List sessions, the last used first, and then knowledge bases."""
    with open_existing(db) as engine:
        listed = [_described(session) for session in all_sessions(engine, owner)]
    if as_json:
        say_json(listed)
    elif not listed:
        say("No sessions yet. Start one with `moorline chat` or `moorline import`.")
    else:
        say_table(
            ["Id", "Name", "Title", "User", "Project", "Status", "Last used"],
            [
                [
                    *(short(row["id"]), row["name"], one_line(row["title"], 40)),
                    *(row["user"], row["project"], row["status"], moment(row["active"])),
                ]
                for row in listed
            ],
        )


@commands.command()
def show(session: Named, owner: Owner = LOCAL, db: Db = None) -> None:
    """List the nodes of every branch, with their ids."""
    with open_existing(db) as engine:
        show_nodes(find_any_session(engine, session, owner).nodes(), parents=True)


@commands.command()
def archive(
    session: Named,
    undo: Annotated[bool, typer.Option("--undo", help="Make it active again.")] = False,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Put a session away. A new message wakes it."""
    with open_existing(db) as engine:
        chat = find_session(engine, session, owner)
        chat.update(archived=not undo)
        say(f"{chat.name} is {chat.status}.")


@commands.command()
def delete(
    sessions: Annotated[list[str], typer.Argument(metavar="SESSION", help="Names or ids.")],
    yes: Yes = False,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Erase sessions or knowledge bases, from the store's files too."""
    with open_existing(db) as engine:
        stored = all_sessions(engine, owner)
        doomed = list(dict.fromkeys(pick(stored, reference) for reference in sessions))
        names = ", ".join(session.name for session in doomed)
        _confirm(f"Erase {names}", yes)
        for session in doomed:
            engine.delete(session)
        say(f"Erased {names}.")


@commands.command("delete-owner")
def delete_owner(owner: str, yes: Yes = False, db: Db = None) -> None:
    """Erase all of an owner's sessions, knowledge bases and tokens."""
    with open_existing(db) as engine:
        sessions = len(all_sessions(engine, owner))
        tokens = sum(token.owner == owner for token in engine.tokens.list())
        if not (sessions or tokens):
            raise NotFoundError(f"the store holds nothing of an owner named {owner!r:.60}")
        what = f"all that {owner} has (sessions and bases: {sessions:,}; tokens: {tokens:,})"
        _confirm(f"Erase {what}", yes)
        engine.delete_owner(owner)
        say(f"Erased {what}.")


def _described(session: "BaseSession") -> dict[str, Any]:
    from moorline import Session

    info = session.info
    row = {name: getattr(info, name) for name in ("id", "name", "user", "project", "active")}
    if isinstance(session, Session):
        return row | {"title": session.title, "status": session.status}
    return row | {"title": info.title, "status": "knowledge base"}


def _confirm(action: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise InvalidInputError("this cannot be undone, so add --yes to confirm")
    typer.confirm(inert(f"{action}? This cannot be undone."), abort=True)
