"""Values from outside: JSON data within the limits, and names that were never filled in."""

from collections.abc import Mapping
from typing import Any

from moorline import limits
from moorline.errors import InvalidInputError, LimitError
from moorline.phrases.problems import Problem

# What a client sends in place of a value that it does not have.
_NO_VALUES = ("", "null", "undefined", "None")
_TEMPLATES = (("{{", "}}"), ("${", "}"))


def is_no_value(name: str) -> bool:
    unfilled = (closing in name.partition(opening)[2] for opening, closing in _TEMPLATES)
    return name.strip() in _NO_VALUES or any(unfilled)


def plain(value: object, depth: int = 0) -> Any:
    """A deep copy of JSON data, refusing anything else."""
    if isinstance(value, str):
        if len(value) > limits.TEXT_CHARACTERS:
            raise LimitError(
                Problem.TEXT_TOO_LONG(characters=len(value), limit=limits.TEXT_CHARACTERS)
            )
        return value
    if value is None or isinstance(value, int | float):
        return value
    if depth >= limits.NESTING:
        raise LimitError(Problem.DATA_TOO_DEEP(limit=limits.NESTING))
    if isinstance(value, Mapping):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    raise InvalidInputError(f"a {type(value).__name__} cannot be stored; use JSON data")
