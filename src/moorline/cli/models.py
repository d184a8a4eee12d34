"""Which model a command asks."""

from dataclasses import replace
from functools import partial

from moorline import Engine, Model
from moorline.cli.terminal import note
from moorline.errors import ModelError
from moorline.store import properties


def optional_model(engine: Engine) -> Model | None:
    """For commands that also work without one."""
    try:
        return engine.runtime.answering_model()
    except ModelError as error:
        if engine.settings.upstream:
            note(f"Going on without a model. {error}")
        return None


def follow_canvas(engine: Engine) -> Model | None:
    """If an endpoint was chosen on the canvas, answer where a server would, and return that."""
    store = engine.runtime.store
    if not (saved := properties.load_property(store, "upstream")):
        return None
    from moorline.server.loops import Loops
    from moorline.server.upstream import Endpoint, Upstream

    choice = Upstream(engine, Loops())
    endpoint, chosen = choice.current(), Endpoint(saved["base_url"], saved["model"])
    if endpoint.url == chosen.url:
        endpoint = replace(endpoint, model=endpoint.model or chosen.model)
    elif endpoint.base_url or endpoint.model:
        return None
    else:  # The server had an --upstream of its own, and this command has nothing against it.
        endpoint = replace(chosen, key=properties.load_upstream_key(store, chosen.url) or "")
    engine.runtime.switch_model(partial(choice.client, endpoint), endpoint.model)
    return choice.client(endpoint)
