"""The `moorline` command. Commands import the engine only when they run, so help is quick."""

import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from moorline.cli.terminal import note, one_line
from moorline.errors import MoorlineError

# Each has a Typer named `commands`. Help lists them in this order.
_MODULES = (
    "demo",
    "serve",
    "chat",
    "context",
    "files",
    "sessions",
    "memory",
    "captures",
    "outcomes",
    "tokens",
    "evaluation",
    "upkeep",
)
_INTERRUPTED = 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A failure is one line on stderr."""
    logging.getLogger("moorline").addHandler(_NOTES)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A pipe on Windows could not carry Chinese.
    # This process is ours. Loading a session makes many objects and no cycles, so collect seldom.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        status = _app()(arguments, prog_name="moorline", standalone_mode=False)
    except typer.Abort:
        return _fail("stopped", _INTERRUPTED)
    except typer.TyperException as error:
        return _fail(error.format_message(), error.exit_code)
    except MoorlineError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(
            f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else str(error)
        )
    return status or 0


def _app() -> typer.Typer:
    # Plain help, since importing Rich's renderer takes longer than all the rest.
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(_moorline)
    for name in _MODULES:
        app.add_typer(import_module(f"{__name__}.{name}").commands)
    return app


def _moorline(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Small, explained prompts from long conversations. Start with `moorline demo`."""
    if version:
        from importlib import metadata

        print("moorline", metadata.version("moorline"))
        raise typer.Exit
    if not context.invoked_subcommand:
        print(context.get_help())


def _fail(cause: str, status: int = 1) -> int:
    print(f"moorline: {one_line(cause)}", file=sys.stderr)
    return status


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


_NOTES = _Notes(logging.WARNING)
