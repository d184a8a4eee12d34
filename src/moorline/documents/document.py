"""A document's text, and marks that say where in the document each stretch of it lies."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Mark: TypeAlias = list[Any]
"""`[offset, "Chapter > Section", page or None]`. It holds until the next mark."""

_TITLE_CHARACTERS = 120
_FRONT_MATTER = re.compile(r"\A\ufeff?---\r?\n(?=\w+:)(?:.*\n){1,100}?---\r?\n")
_FENCE = re.compile(r"[ \t]*(`{3,}(?=[^`]*$)|~{3,})")
_HASHES = re.compile(r"\ufeff? {0,3}(#{1,6})[ \t\u3000]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(?:={2,}|-{2,})")
_NOT_A_PARAGRAPH = re.compile(r"\s|[-*+>|<]|\d+[.)] ")


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    kind: Literal["doc", "code"] = "doc"
    language: str = ""
    marks: list[Mark] = field(default_factory=list)
    warnings: tuple[str, ...] = ()
    """What the file holds that is not in the text, such as scanned pages."""


class Outline:
    """The headings that are open at a point in a document."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def enter(self, level: int, title: str) -> None:
        self._open = [heading for heading in self._open if heading[0] < level]
        self._open.append((level, " ".join(title.split())[:_TITLE_CHARACTERS]))

    @property
    def path(self) -> str:
        return " > ".join(title for _, title in self._open if title)


def headings(text: str) -> list[Mark]:
    """A mark for each heading of a Markdown text."""
    marks: list[Mark] = []
    outline = Outline()
    front_matter = _FRONT_MATTER.match(text)
    offset = front_matter.end() if front_matter else 0
    fence = ""
    paragraph: list[tuple[int, str]] = []
    for whole_line in text[offset:].split("\n"):
        line, heading = whole_line.rstrip(), None
        marker = _FENCE.match(line)
        if fence:
            if marker and marker[1].startswith(fence) and marker.end() == len(line):
                fence = ""
        elif marker:
            fence = marker[1]
        elif hashes := _HASHES.match(line):
            closed = hashes[2].rstrip("#")
            heading = offset, len(hashes[1]), closed if closed.endswith(" ") else hashes[2]
        elif len(paragraph) == 1 and _UNDERLINE.fullmatch(line):
            start, title = paragraph[0]
            if not _NOT_A_PARAGRAPH.match(title):
                heading = start, 1 if "=" in line else 2, title
        if heading:
            outline.enter(*heading[1:])
            marks.append([heading[0], outline.path, None])
        if heading or marker or fence or not line:
            paragraph = []
        else:
            paragraph = [*paragraph[:1], (offset, line)]
        offset += len(whole_line) + 1
    return marks
