"""`moorline backup`, `restore`, `move` and `doctor`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moorline.cli.options import Db, Json, ModelName, Upstream
from moorline.cli.terminal import note, one_line, say, say_json

if TYPE_CHECKING:
    from moorline.backups import Copied

commands = typer.Typer()

_STYLES = {"ok": "", "note": "yellow", "fault": "red"}


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The new file, such as backup.zip.")],
    no_key: Annotated[bool, typer.Option("--no-key", help="Leave the key out.")] = False,
    db: Db = None,
) -> None:
    """Write the store and its key to one file. The store may be in use."""
    from moorline import backups

    place, key = _store(db)
    copied = backups.backup(place, file.expanduser(), key=key, with_key=not no_key)
    _report(f"Backed up {copied.contents} to {file}.", copied)


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file made by `moorline backup`.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard the sessions that the store holds now.")
    ] = False,
    db: Db = None,
) -> None:
    """Put a backup and its key into a store, which may be in use."""
    from moorline import backups

    place, key = _store(db)
    copied = backups.restore(file.expanduser(), place, key=key, replace=replace)
    _report(f"Restored {copied.contents}.", copied)


@commands.command()
def move(
    to: Annotated[str, typer.Argument(metavar="URL", help="An empty PostgreSQL database.")],
    db: Db = None,
) -> None:
    """Copy the store to PostgreSQL. Stop whatever writes to it first."""
    from moorline import backups

    place, key = _store(db)
    copied = backups.move(place, to, key=key)
    _report(f"Copied {copied.contents}. Use the new URL as --db or MOORLINE_DB.", copied)
    note("The original is unchanged. Delete it and its key when you no longer need them.")


@commands.command()
def doctor(
    scrub: Annotated[
        bool, typer.Option("--scrub", help="First rewrite the files without what was deleted.")
    ] = False,
    upstream: Upstream = None,
    model: ModelName = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Check the store, key, embedder and upstream.

    Each fault comes with its cure.
    """
    from moorline import doctor

    if scrub:
        doctor.scrub(db)
    checks = []
    for check in doctor.examine(db, upstream=upstream, model=model):
        checks.append(check)
        if not as_json:
            say(f"{check.state:6}{check.part:10}{one_line(check.finding)}", _STYLES[check.state])
    if as_json:
        say_json([asdict(check) for check in checks])
    if any(check.state == "fault" for check in checks):
        raise typer.Exit(1)


def _store(db: str | None) -> tuple[str, str | None]:
    from moorline.settings import Settings

    settings = Settings.load(db=db)
    return settings.db, settings.secret


def _report(result: str, copied: "Copied") -> None:
    say(result)
    for remark in copied.notes:
        note(remark)
