"""What one app's routes share."""

import asyncio
from typing import Annotated

from fastapi import Depends, Request

from moorline.engine import Engine
from moorline.server.generations import Generations
from moorline.server.loops import Loops
from moorline.server.metrics import Metrics
from moorline.server.upstream import Upstream
from moorline.store.probing import WriteProbe
from moorline.store.tokens import local_token


class State:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.store = engine.runtime.store
        self.write_probe = WriteProbe(self.store.database)
        self.loops = Loops()
        self.upstream = Upstream(engine, self.loops)
        self.metrics = Metrics()
        self.generations = Generations(self.store)
        given = engine.settings.token
        self.token = (given and given.get_secret_value().strip()) or local_token(self.store)
        """The local owner's."""
        self.closing = asyncio.Event()
        """Set when shutdown begins, so that open streams end."""


async def state_of(request: Request) -> State:
    state: State = request.app.state.moorline
    return state


Shared = Annotated[State, Depends(state_of)]
