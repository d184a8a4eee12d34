"""The REST API."""

from fastapi import APIRouter, Depends
from fastapi.security import HTTPBearer

from moorline.server.rest import admin, asking, changes, files, memories, nodes, prompts, sessions

# Spelt out, since FastAPI would give a stream's errors the stream's media type.
_FAILURE = {
    "description": "Error",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}},
}

router = APIRouter(
    prefix="/api",
    # This only describes the token. Each route checks it, before it reads the body.
    dependencies=[Depends(HTTPBearer(auto_error=False))],
    responses=dict.fromkeys(("4XX", "5XX"), _FAILURE),
)
for _part in (sessions, nodes, changes, memories, prompts, asking, files, admin):
    router.include_router(_part.router)
