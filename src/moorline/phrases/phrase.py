"""A text that knows what it was made from."""

from collections.abc import Mapping
from enum import Enum
from typing import Any, Self

from typing_extensions import TypedDict


class Coded(TypedDict):
    """A phrase as JSON. An argument is text, a number or another phrase."""

    code: str
    arguments: dict[str, Any]
    text: str


class Phrase(str):
    """English text. Its `code` stays the same when the wording changes."""

    code: str
    arguments: Mapping[str, object]

    def __new__(cls, text: str, code: str = "", arguments: Mapping[str, Any] | None = None) -> Self:
        phrase = super().__new__(cls, text)
        phrase.code, phrase.arguments = code, arguments or {}
        return phrase

    def to_dict(self) -> Coded:
        arguments = {
            name: value.to_dict() if isinstance(value, Phrase) else value
            for name, value in self.arguments.items()
        }
        return {"code": self.code, "arguments": arguments, "text": str(self)}

    @classmethod
    def from_dict(cls, coded: Mapping[str, Any]) -> Self:
        arguments = {
            name: cls.from_dict(value) if isinstance(value, dict) else value
            for name, value in coded["arguments"].items()
        }
        return cls(coded["text"], coded["code"], arguments)


class Catalogue(Enum):
    """Each member's name, in lower case, is a code, and its value the English format string."""

    def __init__(self, template: str) -> None:
        self._unfilled = Phrase(template, self.name.lower())

    def __call__(self, **arguments: str | float) -> Phrase:
        if not arguments:
            return self._unfilled
        return Phrase(self._unfilled.format(**arguments), self._unfilled.code, arguments)
