"""What one app's routes share."""

import asyncio
from typing import Annotated

from fastapi import Depends, Request

from moorline.engine import Engine
from moorline.server.loops import Loops
from moorline.server.metrics import Metrics


class State:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.loops = Loops()
        self.metrics = Metrics()
        given = engine.settings.token
        self.token = (given and given.get_secret_value().strip()) or engine.tokens.local()
        """The local owner's."""
        self.closing = asyncio.Event()
        """Set when shutdown begins, so that open streams end."""


async def state_of(request: Request) -> State:
    state: State = request.app.state.moorline
    return state


Shared = Annotated[State, Depends(state_of)]
