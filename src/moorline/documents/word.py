"""A DOCX file as Markdown, read as Word shows it: changes accepted and clauses numbered."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from moorline.documents.archives import check_members, open_archive
from moorline.documents.document import Document, headings
from moorline.documents.numbering import Numbering, value
from moorline.errors import InvalidInputError
from moorline.phrases.problems import Problem

_UNPACKED_BYTES = 400_000_000
_XML_BYTES = 100_000_000
_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_UNSEEN = ("}del", "}moveFrom", "}Fallback", "}pPr", "}rPr")
_NOTES = ("footnote", "endnote")


def read_docx(data: bytes) -> Document:
    stream = io.BytesIO(data)
    with open_archive(stream) as archive:
        members = archive.infolist()
        check_members(members, _UNPACKED_BYTES)
        check_members([member for member in members if ".xml" in member.filename], _XML_BYTES)
        try:
            file = docx.Document(stream)
            parts = {
                name: parse_xml(archive.read(f"word/{name}.xml"))
                for name in ("numbering", "footnotes", "endnotes")
                if f"word/{name}.xml" in archive.namelist()
            }
            reader = _Reader(file.styles.element, Numbering(parts.get("numbering")))
            blocks = list(reader.blocks(file.element.body))
        except (KeyError, ValueError, SyntaxError):
            raise InvalidInputError(Problem.DOCX_DAMAGED()) from None
    for kind in _NOTES:
        for note in parts.get(f"{kind}s", ()):
            if words := _words(note).strip():
                blocks.append(f"[^{kind[0]}{note.get(qn('w:id'))}]: {words}")
    text = "\n\n".join(blocks)
    return Document(text, marks=headings(text))


class _Reader:
    def __init__(self, styles: Any, numbering: Numbering) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in styles}
        self._numbering = numbering

    def blocks(self, container: Any) -> Iterator[str]:
        for element in container:
            if element.tag == qn("w:p"):
                if words := _words(element).strip():
                    yield self._lead(element) + words
            elif element.tag == qn("w:tbl"):
                yield self._table(element)
            elif not element.tag.endswith(_UNSEEN):
                yield from self.blocks(element)

    def _table(self, table: Any) -> str:
        rows = [
            [" ".join(" ".join(self.blocks(cell)).split()) for cell in _inside(row, "w:tc")]
            for row in _inside(table, "w:tr")
        ]
        rows[1:1] = [["---"] * len(row) for row in rows[:1]]
        lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows)
        return "\n".join(f"| {line} |" for line in lines)

    def _lead(self, paragraph: Any) -> str:
        """What Word draws before the words: a heading's rank, and a number or a bullet."""
        lineage, style = [paragraph], value(paragraph, "w:pPr/w:pStyle")
        while style in self._styles and self._styles[style] not in lineage:
            lineage.append(self._styles[style])
            style = value(lineage[-1], "w:basedOn")

        def inherited(path: str) -> str:
            return next(filter(None, (value(element, path) for element in lineage)), "")

        named = re.fullmatch(r"heading (\d)", inherited("w:name").lower())
        rank = int(named[1]) if named else int(inherited("w:pPr/w:outlineLvl") or 9) + 1
        label = self._numbering.next(
            inherited("w:pPr/w:numPr/w:numId"), int(inherited("w:pPr/w:numPr/w:ilvl") or 0)
        )
        return ("#" * min(rank, 6) + " " if rank < 10 else "") + (label and f"{label} ")


def _inside(element: Any, tag: str) -> Iterator[Any]:
    """The nearest descendants with a tag. Content controls may wrap rows and cells."""
    for child in element:
        yield from [child] if child.tag == qn(tag) else _inside(child, tag)


def _words(element: Any) -> str:
    tag = element.tag
    if tag.endswith("}t"):
        return element.text or ""
    if tag.endswith(_UNSEEN):
        return ""
    if tag.endswith("noteReference"):
        return f"[^{tag.partition('}')[2][0]}{element.get(qn('w:id'))}]"
    ending = "\n" if tag.endswith("}p") else _CHARACTERS.get(tag, "")
    return "".join(map(_words, element)) + ending
