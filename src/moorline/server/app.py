"""The application: routes, guard and error handling, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from moorline.engine import Engine
from moorline.server import canvas, failures, monitoring, proxy, rest
from moorline.server.guard import Guard
from moorline.server.state import State

# A turn that queues for its session holds a thread, so there must be more than there are clients.
_THREADS = 512


def create_app(engine: Engine) -> FastAPI:
    """The caller still owns the engine, and closes it."""
    state = State(engine)
    canvas.fix_media_types()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        to_thread.current_default_thread_limiter().total_tokens = _THREADS
        yield
        await to_thread.run_sync(engine.answers.stop_all)

    app = FastAPIOffline(
        title="Moorline",
        version=version("moorline"),
        lifespan=lifespan,
        redoc_url=None,
        static_url="/docs/assets",
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
        # Traces and logs would carry addresses and messages, and so tokens and users' text.
        telemetry={"tracing": False, "logs": False, "metrics": False},
        exception_handlers=dict.fromkeys(failures.HANDLED, failures.handle),
    )
    app.state.moorline = state
    app.add_middleware(Guard, settings=engine.settings, metrics=state.metrics)
    app.include_router(monitoring.router)
    app.include_router(proxy.router)
    app.include_router(rest.router)
    app.include_router(canvas.router)
    return app
