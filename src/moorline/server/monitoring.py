"""Health and metrics. Both are public, and hold nothing of any user's."""

from typing import Literal

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from moorline.errors import StoreError
from moorline.server.failures import Failure
from moorline.server.state import Shared
from moorline.store.properties import load_property

router = APIRouter(tags=["monitoring"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/health", responses={503: {"model": Failure}})
def health(state: Shared) -> Health:
    """200 while the store can be read, otherwise 503."""
    try:
        load_property(state.store, "any")
    except StoreError:
        # The cause names the database, which is not for everyone to read.
        raise StoreError("The store cannot be read. `moorline doctor` says why.") from None
    return Health(status="ok")


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(state: Shared) -> Response:
    """This process's figures, for Prometheus."""
    return Response(generate_latest(state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
