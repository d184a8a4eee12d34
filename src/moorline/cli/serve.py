"""`moorline serve`."""

import threading
from typing import Annotated

import typer

from moorline.cli.options import Db, ModelName, Upstream, option

commands = typer.Typer()


@commands.command()
def serve(
    db: Db = None,
    port: Annotated[int | None, option("--port", "N", "Default: 8765.")] = None,
    host: Annotated[str | None, option("--host", "ADDRESS", "Default: 127.0.0.1.")] = None,
    upstream: Upstream = None,
    model: ModelName = None,
    # Not by default: the link holds the token, and other users can read a browser's arguments.
    browse: Annotated[bool, typer.Option("--open", help="Open the canvas in a browser.")] = False,
) -> None:
    """Start the proxy, the REST API and the canvas."""
    from moorline import Engine, server

    with Engine(db, port=port, host=host, upstream=upstream, model=model) as engine:
        server.serve(engine, _open_browser if browse else None)


def _open_browser(link: str) -> None:
    import webbrowser

    threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
