"""`moorline demo`."""

import typer

from moorline.cli.options import (
    TEMPORARY,
    Language,
    ModelName,
    ScratchDb,
    Upstream,
    embedder_at_hand,
    languages,
    open_engine,
)
from moorline.cli.terminal import say

commands = typer.Typer()


@commands.command()
def demo(
    language: Language = None,
    model: ModelName = None,
    upstream: Upstream = None,
    db: ScratchDb = TEMPORARY,
) -> None:
    """See what Moorline does, in English and Chinese. It needs no key."""
    from moorline.cli.models import optional_model
    from moorline.cli.scenes import Scenes
    from moorline.evaluate.measures import scratch_owner

    spoken = languages(language)
    with (
        open_engine(
            db, model=model, upstream=upstream, embedder=embedder_at_hand(needed=True)
        ) as engine,
        scratch_owner(engine) as owner,
    ):
        answering = optional_model(engine)
        say("The chats below are scripted. Every prompt and figure is computed now.", "dim")
        for code in spoken:
            scenes = Scenes(engine, owner, code, answering)
            scenes.forgetting()
            scenes.linking()
    say()
    if not answering:
        say("Set MOORLINE_MODEL and OPENAI_API_KEY to see a model answer these prompts.", "dim")
    say("Next: `moorline serve` for the canvas and the proxy, or `moorline chat`.")
