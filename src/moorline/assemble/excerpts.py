"""Shortening texts that are too long to send whole."""

from collections.abc import Sequence

from moorline.assemble.pieces import Span
from moorline.text.tokens import Tokenizer, fitting_length

LEAST_TOKENS = 32
"""An excerpt smaller than this, with its label and marker, would say nothing."""
_MARKER_TOKENS = 16


def ends(text: str, tokens: int, count: Tokenizer) -> tuple[Span, ...] | None:
    """The opening of a text and, where there is room, its close. None if nothing fits."""
    room = tokens - _MARKER_TOKENS
    for_close = room // 3 if room > 3 * LEAST_TOKENS else 0
    opening = fitting_length(text, room - for_close, count)
    if not opening:
        return None
    backwards = text[opening:][-16 * for_close :][::-1] if for_close else ""
    close = fitting_length(backwards, for_close, lambda part: count(part[::-1]))
    if opening + close >= len(text):
        return ((0, len(text)),)
    return ((0, opening), (len(text) - close, len(text))) if close else ((0, opening),)


def fair_shares(sizes: Sequence[int], tokens: int) -> list[int]:
    """Small ones get all they ask for, and the large ones split the rest evenly."""
    shares = [0] * len(sizes)
    for served, number in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[number] = min(sizes[number], max(tokens, 0) // (len(sizes) - served))
        tokens -= shares[number]
    return shares
