"""Errors as responses, in the shape that OpenAI clients read too."""

import json
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from typing_extensions import TypedDict

from moorline import errors, failures
from moorline.phrases.phrase import Phrase
from moorline.phrases.problems import Problem
from moorline.text.tokens import well_formed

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
    RequestValidationError: (422, "invalid"),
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


class Coding(TypedDict):
    """What stands beside an error's English text, to translate it or branch on it."""

    code: str
    arguments: dict[str, Any]


class Explanation(BaseModel):
    type: ErrorType
    message: str
    code: str
    arguments: dict[str, Any]


class Failure(BaseModel):
    error: Explanation


def coding(phrase: Phrase) -> Coding:
    coded = phrase.to_dict()
    # An argument may repeat a lone surrogate from the request, which UTF-8 cannot carry.
    arguments = json.loads(well_formed(json.dumps(coded["arguments"], ensure_ascii=False)))
    return {"code": coded["code"], "arguments": arguments}


def explain(error: Exception) -> tuple[int, Explanation]:
    """The status and the body for any error. An unforeseen one is logged."""
    (status, kind), phrase = _classified(error), phrase_of(error)
    message = well_formed(str(phrase))
    return status, Explanation.model_construct(type=kind, message=message, **coding(phrase))


def phrase_of(error: Exception) -> Phrase:
    """The words for any error, those of HTTP too. An unforeseen one is logged."""
    _, kind = _classified(error)
    if isinstance(error, RequestValidationError):
        return _fault(error)
    if isinstance(error, HTTPException):
        code = errors.InvalidInputError.general_code if kind == "invalid" else kind
        unrouted = error.detail == "Not Found"
        return Problem.NO_SUCH_ROUTE() if unrouted else Phrase.of(error.detail, code)
    return failures.phrase_of(error)


def _classified(error: Exception) -> tuple[int, ErrorType]:
    if isinstance(error, HTTPException):
        return error.status_code, _OF_STATUS.get(error.status_code, "invalid")
    known = (_OF_ERROR[base] for base in type(error).__mro__ if base in _OF_ERROR)
    return next(known, (500, "internal"))


def _fault(error: RequestValidationError) -> Phrase:
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return Problem.BODY_NOT_JSON(cause=fault["ctx"]["error"], position=fault["loc"][1])
    if fault["loc"] == ("body",):
        return Problem.BODY_NOT_AN_OBJECT()
    return Problem.FIELD_INVALID(field=".".join(map(str, fault["loc"]))[:200], cause=fault["msg"])


def failure(error: Exception) -> JSONResponse:
    status, explanation = explain(error)
    headers: Mapping[str, str] | None = getattr(error, "headers", None)
    return JSONResponse({"error": explanation.model_dump()}, status, headers)


async def handle(_: Request, error: Exception) -> JSONResponse:
    return failure(error)


HANDLED = (errors.MoorlineError, HTTPException, RequestValidationError)
