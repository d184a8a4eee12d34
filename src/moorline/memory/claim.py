"""A claim: something worth remembering, before it is checked against what is already known."""

import re
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Final

from moorline.graph.memories import MemoryType, Status
from moorline.graph.node import Node
from moorline.text.redaction import find_sensitive
from moorline.text.terms import fold, terms

FACT_CATEGORIES: Final = ("constraint", "decision", "preference", "identity")
UNKEYED: Final = "stated"
"""The key of a fact that no rule took apart."""
SECTIONS: Final = {
    "profile": "profile",
    "confirmed_fact": "confirmed_facts",
    "open_question": "open_questions",
    "policy": "policies",
}
"""Each category of summary entry, and the name of its section."""

_HAN = re.compile("[\u4e00-\u9fff]")
_DENIAL = re.compile(r"\b(?:not|no|never|cannot)\b|n['’]t|不|没", re.I)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_NUMBER = re.compile(
    r"\d+(?:\.\d+)?|[一二两三四五六七八九十百千]+(?=[万千百元块个天岁月号点人字位])"
)
# Words that two wordings of one thing differ by.
_FILLER = frozenset(
    terms("food cuisine dish stuff thing eat drink use using watch play listen kind lot please")
)
_HAN_FILLER = re.compile("^(?:吃|喝|使用|用|看|听|玩)|的?(?:东西|食物|食品)|[的了]$")


@dataclass(frozen=True, kw_only=True)
class Claim:
    type: MemoryType = "fact"
    status: Status = "active"
    category: str = ""
    key: str = ""
    text: str
    quote: str = ""
    value: str = ""
    """The part that answers the key: "Oslo" under `home`. Without one, the whole text."""
    speaker: str = ""
    negated: bool = False
    """It speaks against its value: a dislike, a ban, a job that was left."""
    sole: bool = False
    """Its key holds one value at a time."""
    extra: bool = False
    """It was given as one more ("also"), so it is retired only by name."""
    changed: bool = False
    """It was given as news ("now", "instead")."""
    instead_of: str = ""
    restated: bool = False
    """It borrows words from the fact that it replaces, so no one message says it."""

    # The rest steers how it is admitted, and is not stored.
    replaces: str = ""
    """The id of a memory that it is known to replace."""
    dependent: bool = False
    """It matters only if it contradicts something known, as "I used to live in Oslo" does."""

    @classmethod
    def of(cls, node: Node) -> "Claim":
        stored = {name: node.metadata[name] for name in _STORED if name in node.metadata}
        return cls(text=node.content, **stored)

    @property
    def metadata(self) -> dict[str, Any]:
        stored = {name: value for name in _STORED if (value := getattr(self, name))}
        # The store knows a password by the words around it, so none may be kept apart from them.
        if hidden := fold(" ".join(secrets_in(f"{self.text}\n{self.quote}"))):
            stored["key"] = " ".join(word for word in self.key.split() if word not in hidden)
            stored.pop("value", None)
            stored.pop("instead_of", None)
        return stored

    @property
    def wording(self) -> str:
        """All of the user's words for it, without the dates and names that are added to `text`."""
        if self.restated:
            return self.value if self.key == UNKEYED else f"{self.key} {self.value}"
        return self.value if self.quote and self.quote in self.value else self.quote or self.text

    def covers(self, other: "Claim") -> bool:
        """Whether it is kept in words that take in all of the other's."""
        return not self.dependent and bool(other.quote) and other.quote in self.text

    @cached_property
    def gist(self) -> frozenset[str]:
        return gist(self.value or self.quote or self.text)

    @cached_property
    def subject(self) -> frozenset[str]:
        return frozenset(terms(self.key)) or gist(self.key)

    @cached_property
    def numbers(self) -> frozenset[str]:
        return numbers(self.value or self.quote or self.text)


@dataclass(frozen=True, slots=True)
class Finding:
    claim: Claim
    sources: tuple[Node, ...]
    """The messages that it rests on, oldest first."""


_NAMES = [field.name for field in fields(Claim)]
_STORED = [name for name in _NAMES[: _NAMES.index("replaces")] if name != "text"]


def gist(text: str) -> frozenset[str]:
    """The terms that carry a text's meaning, for comparing it with another."""
    text = _HAN_FILLER.sub("", _THOUSANDS.sub("", text)) or text
    found = frozenset(terms(text))
    return found - _FILLER or found or frozenset(fold(text).split())


def numbers(text: str) -> frozenset[str]:
    return frozenset(_NUMBER.findall(_THOUSANDS.sub("", fold(text))))


def secrets_in(text: str) -> list[str]:
    """The values in `text` that the store seals."""
    return [text[span.start : span.end] for span in find_sensitive(text)]


def denies(text: str) -> bool:
    return _DENIAL.search(text) is not None


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of all their terms that two gists have in common."""
    return len(one & other) / (len(one | other) or 1)


def is_chinese(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None
