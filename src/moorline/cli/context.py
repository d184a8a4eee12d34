"""`moorline context`."""

from dataclasses import asdict
from typing import Annotated

import typer

from moorline.cli.lookup import catch_up, find_node, find_session
from moorline.cli.options import (
    LOCAL,
    Budget,
    Db,
    Json,
    Owner,
    PolicyName,
    SessionName,
    System,
    Wait,
    embedder_at_hand,
    open_existing,
    option,
)
from moorline.cli.terminal import note, say, say_json
from moorline.cli.views import show_drift, show_prompt, show_trace, show_why

commands = typer.Typer()


@commands.command()
def context(
    message: Annotated[
        str | None, typer.Argument(help="A new message. Default: go on from the newest.")
    ] = None,
    session: SessionName = None,
    budget: Budget = None,
    policy: PolicyName = None,
    system: System = None,
    focus: Annotated[str | None, option("--focus", "NODE", "Ask from this message.")] = None,
    links: Annotated[
        list[str] | None, option("--link", "NODE", "Wire this node in. May be repeated.")
    ] = None,
    why: Annotated[str | None, option("--why", "NODE", "Say only why this is in or out.")] = None,
    as_json: Json = False,
    wait: Wait = False,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Show the prompt that a message would get, and why."""
    with open_existing(db, embedder=embedder_at_hand(wait, needed=bool(message))) as engine:
        chat = find_session(engine, session, owner)
        if not (session or as_json):
            note(f"Session {chat.name}")
        catch_up(engine, chat, wait)
        prompt = chat.context(
            message,
            budget=budget,
            policy=policy,
            system=system,
            focus=focus and find_node(chat, focus).id,
            links=[find_node(chat, link).id for link in links or ()],
        )
        if why:
            item = prompt.trace.explain(find_node(chat, why).id)
            if as_json:
                say_json(item.to_dict())
            else:
                show_why(item)
        elif as_json:
            shown = {"session": chat.name, "messages": prompt.messages, "tokens": prompt.tokens}
            say_json(shown | {"trace": prompt.trace.to_dict(), "drift": asdict(prompt.drift)})
        else:
            show_prompt(prompt.messages)
            say()
            show_trace(prompt.trace.to_dict())
            if message:
                show_drift(prompt.drift)
