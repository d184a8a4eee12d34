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
        message = error.detail
    elif isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        status, kind = 422, "invalid"
        message = f"{'.'.join(map(str, fault['loc'])):.200}: {fault['msg']}"
    elif status == 500:
        # An exception's own words may quote a user's text, so only its place is logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        log.error("Unexpected %s:\n%s", type(error).__name__, place)
        message = f"Moorline failed with {type(error).__name__}. The server's log says where."
    return status, Problem.model_construct(type=kind, message=well_formed(message))


def failure(error: Exception) -> JSONResponse:
    status, problem = explain(error)
    headers: Mapping[str, str] | None = getattr(error, "headers", None)
    return JSONResponse({"error": problem.model_dump()}, status, headers)


async def handle(_: Request, error: Exception) -> JSONResponse:
    return failure(error)


HANDLED = (errors.MoorlineError, HTTPException, RequestValidationError)
