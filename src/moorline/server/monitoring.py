"""Health and metrics. Both are public, and hold nothing of any user's."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from moorline.server.failures import Failure
from moorline.server.state import Shared

router = APIRouter(tags=["monitoring"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/health", responses={503: {"model": Failure}})
def health(state: Shared) -> Health:
    """200 while the store can be read and written, and has its key. Otherwise 503."""
    state.engine.check_health()
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(state: Shared) -> Response:
    """This process's figures, for Prometheus."""
    return Response(generate_latest(state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
