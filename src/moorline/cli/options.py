"""The options that several commands take, and opening what they name."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from moorline import Engine


def text_option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


Db = Annotated[
    str | None,
    text_option("PATH|URL", "A SQLite file or PostgreSQL URL. Default: your data folder.", "--db"),
]
ScratchDb = Annotated[
    str, text_option("PATH|URL", "The store to work in. Default: a temporary one.", "--db")
]
Upstream = Annotated[str | None, text_option("URL", "An OpenAI-compatible endpoint.", "--upstream")]
ModelName = Annotated[str | None, text_option("NAME", "The model that answers.", "--model")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

TEMPORARY = ":memory:"


def open_engine(db: str | None, **settings: Any) -> "Engine":
    """An engine for a short command. Background work that it leaves resumes later."""
    from moorline import Engine

    return Engine(db, background=False, **settings)
