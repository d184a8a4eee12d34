"""Quoted material: its text, its labels, and fences that it cannot close."""

import json
import re
from collections.abc import Sequence
from itertools import groupby

from moorline.assemble.pieces import Piece
from moorline.assemble.wording import Wording
from moorline.graph.material import outline, place_of
from moorline.text.tidy import tidy
from moorline.wire import RESULT_ROLES, Media, Opaque, calls_of

_RUNS = {mark: re.compile(f"{mark}{{3,}}") for mark in "`~"}
_LANGUAGE = re.compile(r"[A-Za-z0-9+#-]{1,20}")
_LABEL_CHARACTERS = 120
_UNTIDIED = ("code", *RESULT_ROLES)


def text_of_piece(piece: Piece, words: Wording) -> str:
    node, spans = piece.node, piece.spans
    if node.deleted:
        return words.deleted
    if piece.coverage is not None:
        percent, headings = piece.coverage
        return "\n".join([words.coverage.format(percent=percent), *outline(node, headings)])
    if spans == ():
        return words.stub
    text = node.content
    if piece.layer == "fixed":
        return text
    if spans is None:
        if piece.place != "turns" and (calls := [call.payload for call in calls_of(node.message)]):
            text = f"{text}\n{json.dumps(calls, ensure_ascii=False)}".strip()
        if piece.place != "turns" and any(isinstance(p, Media | Opaque) for p in node.parts):
            text = f"{text}\n{words.media}".strip()
        return text if node.role in _UNTIDIED else tidy(text)
    parts = [words.omitted] if spans[0][0] and not piece.citation else []
    for start, end in spans:
        parts += [
            text[start:end] if node.role in _UNTIDIED else tidy(text[start:end]),
            words.omitted,
        ]
    # A numbered passage says in its label that it is an excerpt.
    ends_here = piece.citation or spans[-1][1] == len(text) > spans[0][1] - spans[0][0]
    return "\n".join(parts[:-1] if ends_here else parts)


def source_of(piece: Piece, words: Wording) -> str:
    """Who said it, or where it is written."""
    node = piece.node
    if not node.is_material:
        return _one_line(node.name or node.role)
    heading, page = place_of(node, piece.spans[0][0] if piece.spans and piece.citation else -1)
    label = " > ".join(map(_one_line, filter(None, (node.title or node.kind, heading))))
    return f"{label}, {words.page.format(page=page)}" if page else label


def label_of(piece: Piece, words: Wording) -> str:
    node = piece.node
    if node.kind == "memory":
        return "- "
    source = source_of(piece, words)
    if piece.outdated:
        source += f" ({words.outdated})"
    if not node.is_material:
        return f"{source}: "
    if piece.citation:
        source = f"[{piece.citation}] {source}"
    return f"{source} {words.excerpt}\n" if piece.citation and piece.spans else f"{source}\n"


def section(heading: str, pieces: Sequence[Piece], words: Wording, dated: bool = False) -> str:
    """A heading, then the pieces in fences: one for each run of prose, and one for each code."""
    blocks = [heading]
    for code, run in groupby(pieces, lambda piece: piece.node.kind == "code" and id(piece)):
        lines, sitting, language = [], None, ""
        for piece in run:
            day = piece.node.at.date().isoformat()
            heading = f"[{day}, {words.elsewhere}]" if piece.session else f"[{day}]"
            if dated and sitting != (sitting := (day, piece.session)):
                lines.append(heading)
            lines.append(label_of(piece, words) + (piece.text or text_of_piece(piece, words)))
            language = str(piece.node.metadata.get("language") or "") if code else ""
        blocks.append(fenced("\n".join(lines), language if _LANGUAGE.fullmatch(language) else ""))
    return "\n".join(blocks)


def fenced(text: str, language: str = "") -> str:
    fences = (
        mark * (max(map(len, runs.findall(text)), default=2) + 1) for mark, runs in _RUNS.items()
    )
    # Backticks are what models know best; tildes serve when the text has a long run of them.
    backticks, tildes = fences
    fence = backticks if len(backticks) <= max(len(tildes), 8) else tildes
    return f"{fence}{language}\n{text}\n{fence}"


def _one_line(label: str) -> str:
    return " ".join(label[:_LABEL_CHARACTERS].split())
