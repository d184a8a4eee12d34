"""Pieces that are sent as messages of their own."""

from collections.abc import Iterable, Iterator

from moorline.assemble.pieces import Piece
from moorline.assemble.quotes import text_of_piece
from moorline.assemble.wording import Wording
from moorline.graph.node import Node
from moorline.text.tokens import Tokenizer
from moorline.wire import (
    RESULT_ROLES,
    Message,
    acceptable,
    calls_of,
    framing_tokens,
    is_empty,
    is_plain_text,
    message_tokens,
    with_text,
)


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
    return acceptable(message, same_prefix=intact)


def measure_turn(piece: Piece, words: Wording, count: Tokenizer) -> int:
    """Set the piece's own tokens, and return those together with its framing."""
    node, message = piece.node, message_of(piece, words, intact=True)
    size = node.tokens if message is node.message else message_tokens(message, count)
    piece.tokens = size - framing_tokens(message, count)
    return size
