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
from moorline.errors import NotFoundError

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
    from moorline.cli.models import follow_canvas

    with Engine(db, upstream=upstream, budget=budget, policy=policy) as engine:
        if not upstream and follow_canvas(engine):
            note("Using the endpoint chosen on the canvas. --upstream names another.")
        answering = engine.runtime.answering_model(model)
        bases = {base.name for base in engine.knowledge_bases(owner=owner)}
        if unknown := set(knowledge or ()) - bases:
            raise NotFoundError(
                f"there is no knowledge base {min(unknown)!r}; `moorline import` makes one"
            )
        name = session or f"chat-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]
        opened = session_for(engine, name, owner)
        opened.update(project=project, knowledge=knowledge)
        try:
            Dialogue(engine, opened, answering, system).run()
        finally:
            if not session and not opened.nodes(memories=True):
                engine.delete(opened)
