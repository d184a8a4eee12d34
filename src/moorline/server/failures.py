"""Errors as responses, in the shape that OpenAI clients read too."""

import logging
import traceback
from collections.abc import Mapping
from typing import Literal, TypeAlias

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from moorline import errors
from moorline.text.tokens import well_formed

log = logging.getLogger("moorline")

ErrorType: TypeAlias = Literal[
    "not_found",
    "conflict",
    "invalid",
    "limit",
    "window",
    "model",
    "store",
    "unauthorized",
    "forbidden",
    "internal",
]

_OF_ERROR: dict[type, tuple[int, ErrorType]] = {
    errors.NotFoundError: (404, "not_found"),
    errors.ConflictError: (409, "conflict"),
    errors.LimitError: (413, "limit"),
    errors.InvalidInputError: (422, "invalid"),
    errors.WindowError: (422, "window"),
    errors.ModelError: (502, "model"),
    errors.StoreError: (503, "store"),
}
_OF_STATUS: dict[int, ErrorType] = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    413: "limit",
    429: "limit",
    508: "model",
}
_NO_ROUTE = (
    "There is no such route. The proxy serves /v1/chat/completions and /v1/models only, "
    "and /docs lists the REST API's routes."
)


class Problem(BaseModel):
    type: ErrorType
    message: str


class Failure(BaseModel):
    error: Problem


def explain(error: Exception) -> tuple[int, Problem]:
    """The status and the words for any error. An unforeseen one is logged."""
    status, kind = next(
        (_OF_ERROR[base] for base in type(error).__mro__ if base in _OF_ERROR), (500, "internal")
    )
    message = str(error)
    if isinstance(error, HTTPException):
        status, kind = error.status_code, _OF_STATUS.get(error.status_code, "invalid")
        message = _NO_ROUTE if error.detail == "Not Found" else error.detail
    elif isinstance(error, RequestValidationError):
        status, kind, message = 422, "invalid", _fault(error)
    elif status == 500:
        # An exception's own words may quote a user's text, so only its place is logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        log.error("Unexpected %s:\n%s", type(error).__name__, place)
        message = f"Moorline failed with {type(error).__name__}. The server's log says where."
    return status, Problem.model_construct(type=kind, message=well_formed(message))


def _fault(error: RequestValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']} at character {fault['loc'][1]}."
    if fault["loc"] == ("body",):
        return "The body must be a JSON object, sent with Content-Type: application/json."
    return f"{'.'.join(map(str, fault['loc'])):.200}: {fault['msg']}"


def failure(error: Exception) -> JSONResponse:
    status, problem = explain(error)
    headers: Mapping[str, str] | None = getattr(error, "headers", None)
    return JSONResponse({"error": problem.model_dump()}, status, headers)


async def handle(_: Request, error: Exception) -> JSONResponse:
    return failure(error)


HANDLED = (errors.MoorlineError, HTTPException, RequestValidationError)
