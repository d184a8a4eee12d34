"""Pieces become messages. The order of a prompt is all in `render`."""

from collections.abc import Iterator

from moorline.assemble.pieces import Layout, Piece, Place
from moorline.assemble.quotes import section
from moorline.assemble.turns import message_of
from moorline.assemble.wording import CHINESE, ENGLISH, Wording
from moorline.wire import (
    SYSTEM_ROLES,
    Message,
    in_valid_order,
    is_empty,
    merged,
    role_of,
    said,
    with_lead,
)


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
