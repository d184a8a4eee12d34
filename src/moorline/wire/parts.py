"""What a message is made of, in any protocol.

A message is stored and sent as the payload that it came as. Parts are a reading of that payload.
"""

from dataclasses import dataclass
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]
Message: TypeAlias = Json
"""A native payload. Only a codec looks inside."""

SYSTEM_ROLES = ("system", "developer")
RESULT_ROLES = ("tool", "function")
ROLES = (*SYSTEM_ROLES, "user", "assistant", *RESULT_ROLES)


@dataclass(frozen=True, slots=True)
class Text:
    text: str


@dataclass(frozen=True, slots=True)
class Media:
    """An image, a sound or a file."""

    kind: str
    """The protocol's own word for it."""
    payload: Json


@dataclass(frozen=True, slots=True)
class Call:
    """The model asks for a tool to be run."""

    id: str | None
    """Recorded ids repeat and go missing, so they do not always pair a call with its result."""
    name: str
    arguments: str
    """As the model wrote them, which is usually JSON."""
    payload: Json


@dataclass(frozen=True, slots=True)
class Result:
    """The parts that follow are what a tool gave."""

    call_id: str | None


@dataclass(frozen=True, slots=True)
class Reasoning:
    """The model's thinking, which may be signed or encrypted."""

    payload: object


@dataclass(frozen=True, slots=True)
class Opaque:
    """Anything else. It is stored and passed on untouched."""

    kind: str
    payload: Json


Part: TypeAlias = Text | Media | Call | Result | Reasoning | Opaque


@dataclass(frozen=True)
class Completion:
    """One reply of a model."""

    message: Message
    usage: Json | None = None
    """The token counts, as the model reported them."""
    model: str | None = None
    finish_reason: str | None = None
    """None if the reply was cut off, or is still arriving."""
