"""`moorline token`."""

from dataclasses import asdict
from typing import Annotated

import typer

from moorline.cli.options import (
    Budget,
    Db,
    Json,
    Project,
    group,
    open_engine,
    open_existing,
    option,
)
from moorline.cli.terminal import note, say, say_json, say_table
from moorline.cli.views import moment

commands = group("token", "Make, list and revoke access tokens.")


@commands.command("list")
def list_(as_json: Json = False, db: Db = None) -> None:
    """List the tokens. Only their hashes are stored, so they cannot be shown again."""
    with open_existing(db) as engine:
        tokens = engine.tokens.list()
    if as_json:
        say_json([asdict(token) for token in tokens])
    elif tokens:
        rows = [
            [
                *(t.id, t.owner, t.name, "" if t.budget is None else t.budget),
                *(t.project or "", ", ".join(t.knowledge)),
                ", ".join(flag for flag in ("personal", "admin") if getattr(t, flag)),
                moment(t.created),
            ]
            for t in tokens
        ]
        say_table(["Id", "Owner", "Name", ">Budget", "Project", "Knowledge", "Kind", "Made"], rows)
    else:
        say("No tokens yet. `moorline token make OWNER` makes one.")


@commands.command()
def make(
    owner: Annotated[str, typer.Argument(help="Whose sessions the token reaches.")],
    name: Annotated[str, option("--name", "TEXT", "What it is for.")] = "",
    budget: Budget = None,
    project: Project = None,
    knowledge: Annotated[
        list[str] | None, option("--knowledge", "NAME", "A base to read. May be repeated.")
    ] = None,
    personal: Annotated[
        bool, typer.Option("--personal", help="For one person: its project needs no end user.")
    ] = False,
    admin: Annotated[
        bool, typer.Option("--admin", help="Let it manage tokens and choose the upstream.")
    ] = False,
    db: Db = None,
) -> None:
    """Print a new token. A budget, project and knowledge bases are its defaults."""
    with open_engine(db) as engine:
        secret, token = engine.tokens.make(
            owner,
            name=name,
            budget=budget,
            project=project,
            knowledge=tuple(knowledge or ()),
            personal=personal,
            admin=admin,
        )
    say(secret)
    note(f"Its id is {token.id}. Copy the token now, since it cannot be shown again.")
    if project and not personal:
        note("Its project is for requests that name an end user. For one person, add --personal.")


@commands.command()
def revoke(token: Annotated[str, typer.Argument(metavar="ID")], db: Db = None) -> None:
    """End a token at once. Its owner's sessions stay."""
    with open_existing(db) as engine:
        engine.tokens.revoke(token)
    say(f"Revoked {token}.")
