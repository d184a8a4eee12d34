"""Passages: the stretches of a text that are recalled and quoted, each analysed once."""

from dataclasses import dataclass
from typing import Literal

from semantic_text_splitter import MarkdownSplitter, TextSplitter

from moorline.text.terms import terms
from moorline.text.tokens import Tokenizer, well_formed

WHOLE_MESSAGE_TOKENS = 1000
PASSAGE_TOKENS = 300
# The splitters slow down more than linearly on one huge text, so they get it a block at a time.
_BLOCK_CHARACTERS = 50_000
_HEADING_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Passage:
    """`text[start:end]`, its token count, and its search terms joined by spaces."""

    start: int
    end: int
    tokens: int
    terms: str


def split(
    text: str, form: Literal["message", "prose", "code"], count: Tokenizer
) -> tuple[Passage, ...]:
    """Cut `text` at its natural joints. A message of ordinary length stays whole."""
    if not text or text.isspace():
        return ()
    text = well_formed(text)
    tokens = count(text)
    if tokens <= (WHOLE_MESSAGE_TOKENS if form == "message" else PASSAGE_TOKENS):
        return (Passage(0, len(text), tokens, " ".join(terms(text))),)

    passages = []
    start = 0
    while start < len(text):
        block = text[start : start + _BLOCK_CHARACTERS]
        pieces = _pieces(block, form == "code", count)
        end = start + len(block)
        if end < len(text) and len(pieces) > 1:
            end = start + pieces.pop()[0]  # The block's edge cut this one short.
        passages += [
            Passage(start + at, start + at + len(piece), count(piece), " ".join(terms(piece)))
            for at, piece in pieces
            if not piece.isspace()
        ]
        start = end
    return tuple(passages)


def _pieces(block: str, code: bool, count: Tokenizer) -> list[tuple[int, str]]:
    # Sizing by characters, at this block's own rate, spares counting every trial cut.
    size = max(PASSAGE_TOKENS * len(block) // max(count(block), 1), 3)
    capacity = (size * 2 // 3, size)
    if code:
        return TextSplitter(capacity, trim=False).chunk_indices(block)
    pieces: list[tuple[int, str]] = []
    for at, piece in MarkdownSplitter(capacity).chunk_indices(block):
        # A heading says nothing alone, so it stays with what it heads.
        start = pieces.pop()[0] if pieces and _is_heading(pieces[-1][1]) else at
        pieces.append((start, block[start : at + len(piece)]))
    return pieces


def _is_heading(piece: str) -> bool:
    lines = filter(None, piece.splitlines())
    return len(piece) < _HEADING_CHARACTERS and all(line.startswith("#") for line in lines)
