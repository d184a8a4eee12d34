"""The options that several commands take, and opening the store that they name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from moorline.cli.terminal import note
from moorline.errors import NotFoundError

if TYPE_CHECKING:
    from moorline import Engine


def option(names: str, metavar: str, help: str, **rules: Any) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=help, show_default=False, **rules)


Db = Annotated[
    str | None,
    option("--db", "PATH|URL", "A SQLite file or PostgreSQL URL. Default: in your data folder."),
]
ScratchDb = Annotated[
    str, option("--db", "PATH|URL", "The store to work in. Default: a temporary one.")
]
Owner = Annotated[str, option("--owner", "NAME", "Whose sessions. Default: local.")]
SessionName = Annotated[
    str | None,
    option("--session -s", "NAME", "A session's name or id. Default: the last one used."),
]
Upstream = Annotated[str | None, option("--upstream", "URL", "An OpenAI-compatible endpoint.")]
ModelName = Annotated[str | None, option("--model", "NAME", "The model that answers.")]
Budget = Annotated[
    int | None, option("--budget", "TOKENS", "The most that history may take.", min=0)
]
PolicyName = Annotated[str | None, option("--policy", "NAME|FILE", "A preset or a .toml file.")]
System = Annotated[str | None, option("--system", "TEXT", "A system prompt.")]
Project = Annotated[
    str | None, option("--project", "NAME", "Sessions of one project recall each other.")
]
Language = Annotated[str | None, option("--language", "en|zh", "Default: both.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Wait = Annotated[bool, typer.Option("--wait", help="Finish all background work first.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]

LOCAL = "local"
TEMPORARY = ":memory:"


def group(name: str, help: str) -> typer.Typer:
    """A command with commands of its own. The first of them runs when none is named."""
    return typer.Typer(name=name, help=help, cls=_FirstByDefault, rich_markup_mode=None)


class _FirstByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            args = [next(iter(self.commands)), *args]
        return super().parse_args(ctx, args)


def open_engine(db: str | None, **settings: Any) -> "Engine":
    """An engine for a short command. Background work that it leaves resumes later."""
    from moorline import Engine

    return Engine(db, background=False, **settings)


def open_existing(db: str | None, **settings: Any) -> "Engine":
    """The same, where a mistyped path should not become a new, empty store."""
    if db and "://" not in db and db != TEMPORARY and not Path(db).expanduser().exists():
        raise NotFoundError(f"there is no store at {db}")
    return open_engine(db, **settings)


def embedder_at_hand(wait: bool = False, needed: bool = False) -> str | None:
    """The `embedder` setting for a command that would end before a download did.

    One that is sure to be `needed` starts loading, beside the imports that the command waits for.
    """
    from moorline import LocalEmbedder
    from moorline.settings import Settings

    if Settings.load().embedder != "local":
        return None
    if wait or LocalEmbedder().installed:
        if needed:
            LocalEmbedder().start()
        return None
    note(
        "The embedding model is not downloaded yet, so recall uses words alone. "
        "`moorline serve`, `chat` or `context --wait` fetches it."
    )
    return "none"


def languages(chosen: str | None) -> tuple[str, ...]:
    from moorline.evaluate.material import LANGUAGES

    if chosen and chosen.lower() not in LANGUAGES:
        raise typer.BadParameter(f"use {' or '.join(LANGUAGES)}", param_hint="--language")
    return (chosen.lower(),) if chosen else LANGUAGES
