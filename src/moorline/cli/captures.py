"""`moorline captures`."""

from typing import Annotated

import typer

from moorline.cli.lookup import find_session
from moorline.cli.options import LOCAL, Db, Json, Owner, SessionName, group, open_existing
from moorline.cli.terminal import one_line, say, say_json, say_table
from moorline.cli.views import moment, show_prompt, show_trace
from moorline.errors import NotFoundError

commands = group("captures", "Keep and read a session's exact requests.")


@commands.command("list")
def list_captures(
    session: SessionName = None, as_json: Json = False, owner: Owner = LOCAL, db: Db = None
) -> None:
    """List the requests that were kept, oldest first."""
    from moorline.wire import text_of

    with open_existing(db) as engine:
        chat = find_session(engine, session, owner)
        captures, capturing = chat.captures(), chat.info.capture
    if as_json:
        say_json(captures)
        return
    rows = []
    for number, kept in enumerate(captures, 1):
        request, tokens = kept["request"], kept["trace"]["tokens"]
        last_line = "".join(map(text_of, request["messages"][-1:])).strip().rpartition("\n")[2]
        when, model = moment(kept["at"]), request.get("model", "")
        rows.append([number, when, model, tokens, one_line(last_line, 60)])
    if rows:
        say_table([">Number", "When", "Model", ">Tokens", "Last line"], rows)
    say(f"Capture is {'on' if capturing else 'off'} for {chat.name}. Requests kept: {len(rows)}.")


@commands.command()
def show(
    number: Annotated[int | None, typer.Argument(help="From the list. Default: the last.")] = None,
    session: SessionName = None,
    as_json: Json = False,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Show one request and its trace."""
    with open_existing(db) as engine:
        chat = find_session(engine, session, owner)
        captures = chat.captures()
    if not captures:
        raise NotFoundError(f"{chat.name} has no captures; `moorline captures on` starts them")
    if number is not None and not 1 <= number <= len(captures):
        raise NotFoundError(f"the captures of {chat.name} are numbered from 1 to {len(captures)}")
    kept = captures[(number or 0) - 1]
    if as_json:
        say_json(kept)
    else:
        show_prompt(kept["request"]["messages"])
        say()
        show_trace(kept["trace"])


@commands.command()
def on(session: SessionName = None, owner: Owner = LOCAL, db: Db = None) -> None:
    """Keep each request from now on."""
    _switch(db, session, owner, True)


@commands.command()
def off(session: SessionName = None, owner: Owner = LOCAL, db: Db = None) -> None:
    """Keep no more."""
    _switch(db, session, owner, False)


def _switch(db: str | None, session: str | None, owner: str, capture: bool) -> None:
    with open_existing(db) as engine:
        chat = find_session(engine, session, owner)
        chat.update(capture=capture)
        say(f"Capture is {'on' if capture else 'off'} for {chat.name}.")
