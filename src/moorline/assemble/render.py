"""Pieces become messages. The order of a prompt is all in `render`."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from moorline.assemble.pieces import Layout, Piece, Place
from moorline.assemble.wording import CHINESE, ENGLISH, Wording
from moorline.graph.material import outline, place_of
from moorline.graph.node import Node
from moorline.text.tidy import tidy
from moorline.text.tokens import Tokenizer
from moorline.wire import (
    RESULT_ROLES,
    SYSTEM_ROLES,
    Media,
    Message,
    Opaque,
    acceptable,
    calls_of,
    framing_tokens,
    in_valid_order,
    is_empty,
    is_plain_text,
    merged,
    message_tokens,
    role_of,
    said,
    with_lead,
    with_text,
)

_RUNS = {mark: re.compile(f"{mark}{{3,}}") for mark in "`~"}
_LANGUAGE = re.compile(r"[A-Za-z0-9+#-]{1,20}")
_LABEL_CHARACTERS = 120
_UNTIDIED = ("code", *RESULT_ROLES)


def render(layout: Layout) -> list[Message]:
    """One system message, the window, then this turn's material and last the question."""
    words = wording_of(layout)
    turns = [piece for piece in layout.pieces if piece.place == "turns"]
    if layout.verbatim:
        return [*layout.system, *(_as_it_came(piece, words) for piece in turns)]

    stored = [piece.node.message for piece in turns if piece.node.role in SYSTEM_ROLES]
    system = [message for message in (*layout.system, *stored) if not is_empty(message)]
    if memories := "\n\n".join(_sections(layout, "system", words)):
        system.append(said(role_of(system[0]) if system else "system", memories))

    material = "\n\n".join(_sections(layout, "material", words))
    messages = [said("user", material)] if material and not layout.question else []
    for piece in turns[len(stored) :]:
        message = message_of(piece, words, layout.intact)
        if material and piece.node is layout.question:
            lead = f"{material}\n\n{_question_heading(layout, words)}"
            message = with_lead(message, lead)
        messages.append(message)

    ordered = in_valid_order(
        messages, opening=words.opening, no_reply=words.no_reply, no_result=words.no_result
    )
    return [_as_one(system), *ordered] if system else ordered


def _as_one(messages: list[Message]) -> Message:
    """By halves, so that thousands of them are not copied over and over."""
    half = len(messages) // 2
    return merged(_as_one(messages[:half]), _as_one(messages[half:])) if half else messages[0]


def wording_of(layout: Layout) -> Wording:
    return CHINESE if layout.chinese else ENGLISH


def section_of(piece: Piece) -> str:
    """Names a field of `Wording`."""
    if piece.layer == "recall" and piece.node.kind != "message":
        return "documents" if piece.node.is_material else "facts"
    return piece.layer


SECTIONS = ("task", "pins", "facts", "summary", "linked", "documents", "recall")


def _sections(layout: Layout, place: Place, words: Wording) -> Iterator[str]:
    sections: dict[str, list[Piece]] = {name: [] for name in SECTIONS}
    for piece in layout.pieces:
        if piece.place == place:
            sections[section_of(piece)].append(piece)
    for name, pieces in sections.items():
        if pieces:
            yield section(getattr(words, name), pieces, words, dated=name == "recall")
    if place == "material" and layout.reminder:
        yield f"{words.reminder} {layout.reminder}"


def _question_heading(layout: Layout, words: Wording) -> str:
    """Recalled turns carry dates, which mean little without today's."""
    assert layout.question
    today = layout.question.at.date()
    dated = (piece for piece in layout.pieces if section_of(piece) == "recall")
    if any(piece.node.at.date() != today for piece in dated):
        return words.dated_question.format(date=today)
    return words.question


def _as_it_came(piece: Piece, words: Wording) -> Message:
    return message_of(piece, words, True) if piece.node.deleted else piece.node.message


def deliverable(nodes: Iterable[Node]) -> Iterator[Node]:
    """Leaves out empty messages, and tool results that answer no call."""
    open_calls = 0
    for node in nodes:
        if node.role in RESULT_ROLES:
            open_calls -= 1
            if open_calls >= 0:
                yield node
        elif not is_empty(node.message):
            open_calls = len(calls_of(node.message))
            yield node


def message_of(piece: Piece, words: Wording, intact: bool) -> Message:
    """The node's own message object, unless something in it has to change."""
    message = piece.node.message
    if piece.node.deleted or piece.spans is not None or is_plain_text(message):
        message = with_text(message, text_of_piece(piece, words))
    if is_empty(message):
        message = with_text(message, words.no_text)
    message = acceptable(message, same_prefix=intact)
    return piece.node.message if message == piece.node.message else message


def measure_turn(piece: Piece, words: Wording, count: Tokenizer) -> int:
    """Set the piece's own tokens, and return those together with its framing."""
    node, message = piece.node, message_of(piece, words, intact=True)
    size = node.tokens if message is node.message else message_tokens(message, count)
    piece.tokens = size - framing_tokens(message, count)
    return size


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
        if piece.place != "turns" and not is_plain_text(node.message) and _has_media(node):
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


def _has_media(node: Node) -> bool:
    return any(isinstance(part, Media | Opaque) for part in node.parts)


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
