"""`moorline serve`."""

from typing import Annotated

import typer

from moorline.cli.options import Db, ModelName, Upstream, text_option

commands = typer.Typer()


@commands.command()
def serve(
    db: Db = None,
    port: Annotated[int | None, text_option("N", "Default: 8765.", "--port")] = None,
    host: Annotated[str | None, text_option("ADDRESS", "Default: 127.0.0.1.", "--host")] = None,
    upstream: Upstream = None,
    model: ModelName = None,
) -> None:
    """Start the proxy, the REST API and the canvas."""
    from moorline import Engine, server

    with Engine(db, port=port, host=host, upstream=upstream, model=model) as engine:
        server.serve(engine)
