"""Which model a command asks."""

from moorline import Engine, Model
from moorline.cli.terminal import note
from moorline.errors import ModelError


def optional_model(engine: Engine) -> Model | None:
    """For commands that also work without one."""
    try:
        return engine.model()
    except ModelError as error:
        if engine.settings.upstream:
            note(f"Going on without a model. {error}")
        return None
