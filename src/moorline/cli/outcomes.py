"""`moorline outcomes`."""

from dataclasses import asdict
from typing import Annotated

import typer

from moorline.cli.lookup import find_node, find_session, short
from moorline.cli.options import LOCAL, Db, Json, Owner, SessionName, group, open_existing
from moorline.cli.terminal import say, say_json, say_table
from moorline.errors import InvalidInputError

commands = group("outcomes", "Rate replies, and compare policies by the ratings.")

_WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@commands.command("list")
def list_outcomes(as_json: Json = False, owner: Owner = LOCAL, db: Db = None) -> None:
    """Show the mean of each outcome under each policy."""
    with open_existing(db) as engine:
        outcomes = sorted(engine.outcomes(owner=owner), key=lambda outcome: outcome.name)
    if as_json:
        say_json([asdict(outcome) for outcome in outcomes])
    elif outcomes:
        rows = [
            [o.name, o.policy, f"{o.mean:,.3f}", o.replies, round(o.mean_tokens)] for o in outcomes
        ]
        say_table(["Outcome", "Policy", ">Mean", ">Replies", ">Mean prompt tokens"], rows)
    else:
        say("No reply is rated yet. Use `moorline outcomes rate`, or `Session.rate` in Python.")


@commands.command()
def rate(
    reply: Annotated[str, typer.Argument(metavar="REPLY", help="From `moorline sessions show`.")],
    outcomes: Annotated[
        list[str], typer.Argument(metavar="NAME=VALUE", help="Such as resolved=true stars=4.")
    ],
    session: SessionName = None,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Attach outcomes to a reply."""
    values = dict(map(_outcome, outcomes))
    with open_existing(db) as engine:
        chat = find_session(engine, session, owner)
        node = find_node(chat, reply)
        chat.rate(node.id, **values)
        say(f"Rated {short(node.id)}.")


def _outcome(given: str) -> tuple[str, float]:
    name, _, value = given.partition("=")
    try:
        if name in ("", "reply_id"):
            raise ValueError
        return name, float(_WORDS.get(value.lower(), value))
    except ValueError:
        raise InvalidInputError(f"{given!r:.60} should be NAME=true, false or a number") from None
