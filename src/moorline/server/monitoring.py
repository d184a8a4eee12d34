"""Health and metrics. Both are public, and hold nothing of any user's."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from moorline.errors import StoreError
from moorline.phrases.problems import Problem
from moorline.server.failures import Failure
from moorline.server.state import Shared

router = APIRouter(tags=["monitoring"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/health", responses={503: {"model": Failure}})
def health(state: Shared) -> Health:
    """200 while the store can be read and written, and has its key. Otherwise 503."""
    # The causes name the database and the key's file, which are not for everyone to read.
    if state.store.vault.problem:
        raise StoreError(Problem.KEY_UNAVAILABLE())
    if not state.write_probe.succeeds():
        raise StoreError(Problem.STORE_UNHEALTHY())
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(state: Shared) -> Response:
    """This process's figures, for Prometheus."""
    return Response(generate_latest(state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
