"""The application: routes, guard and error handling, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI

from moorline.engine import Engine
from moorline.server import failures, monitoring
from moorline.server.guard import Guard
from moorline.server.state import State

# A turn that queues for its session holds a thread, so there must be more than there are clients.
_THREADS = 512


def create_app(engine: Engine) -> FastAPI:
    """The caller still owns the engine, and closes it."""
    state = State(engine)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = _THREADS
        yield

    app = FastAPI(
        title="Moorline",
        version=version("moorline"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        exception_handlers=dict.fromkeys(failures.HANDLED, failures.handle),
    )
    app.state.moorline = state
    app.add_middleware(Guard, settings=engine.settings, metrics=state.metrics)
    app.include_router(monitoring.router)
    return app
