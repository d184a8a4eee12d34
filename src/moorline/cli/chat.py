"""`moorline chat`."""

from datetime import datetime
from typing import Annotated

import typer

from moorline.cli.lookup import session_for
from moorline.cli.options import (
    LOCAL,
    Budget,
    Db,
    ModelName,
    Owner,
    PolicyName,
    Project,
    System,
    Upstream,
    option,
)
from moorline.cli.terminal import note

commands = typer.Typer()


@commands.command()
def chat(
    session: Annotated[
        str | None, option("--session -s", "NAME", "Start or resume this one. Default: a new one.")
    ] = None,
    model: ModelName = None,
    upstream: Upstream = None,
    budget: Budget = None,
    policy: PolicyName = None,
    system: System = None,
    project: Project = None,
    knowledge: Annotated[
        list[str] | None, option("--knowledge", "NAME", "Read this base. May be repeated.")
    ] = None,
    owner: Owner = LOCAL,
    db: Db = None,
) -> None:
    """Talk to a model, and look into each prompt."""
    from moorline import Engine
    from moorline.cli.dialogue import Dialogue

    with Engine(db, upstream=upstream, budget=budget, policy=policy) as engine:
        if not upstream and engine.upstream.adopt_saved():
            note("Using the endpoint chosen on the canvas. --upstream names another.")
        answering = engine.model(model)
        engine.require_knowledge(*knowledge or (), owner=owner)
        name = session or f"chat-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]
        opened = session_for(engine, name, owner)
        opened.update(project=project, knowledge=knowledge)
        try:
            Dialogue(engine, opened, answering, system).run()
        finally:
            if not session and not opened.nodes(memories=True):
                engine.delete(opened)
