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
    """English text. Its `code` stays the same when the wording changes.

    Whatever its code, it may have two more arguments: a `place` before it and `quoting` after it.
    """

    code: str
    arguments: Mapping[str, object]

    def __new__(cls, text: str, code: str = "", arguments: Mapping[str, Any] | None = None) -> Self:
        phrase = super().__new__(cls, text)
        phrase.code, phrase.arguments = code, arguments or {}
        return phrase

    @classmethod
    def of(cls, text: str, code: str = "") -> Self:
        """The text itself if it has a code, or else with this one."""
        return text if isinstance(text, cls) and text.code else cls(text, code)

    def at(self, place: str) -> "Phrase":
        """Led by where it applies, such as a file's name."""
        if not place:
            return self
        places = f"{place}: {self.arguments['place']}" if "place" in self.arguments else place
        return Phrase(f"{place}: {self}", self.code, {**self.arguments, "place": places})

    def apart_from(self, place: str) -> "Phrase":
        """Undo `at`, for a reader who is told the place anyway."""
        if self.arguments.get("place") != place:
            return self
        arguments = {name: value for name, value in self.arguments.items() if name != "place"}
        return Phrase(self.removeprefix(f"{place}: "), self.code, arguments)

    def quoting(self, words: str) -> "Phrase":
        """Followed by another party's words, if there are any."""
        if not words:
            return self
        return Phrase(f"{self} {words}", self.code, {**self.arguments, "quoting": words})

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

    def __call__(self, **given: object) -> Phrase:
        if not given:
            return self._unfilled
        # An object is kept only as it is printed, since it may hold more, such as a password.
        arguments = {
            name: value if isinstance(value, str | int | float) else str(value)
            for name, value in given.items()
        }
        return Phrase(self._unfilled.format(**arguments), self._unfilled.code, arguments)
