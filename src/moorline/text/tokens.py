"""Token counting: o200k by default, offline, or any function from text to a count."""

from collections.abc import Callable
from typing import TypeAlias

import toktok

Tokenizer: TypeAlias = Callable[[str], int]


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON can carry but UTF-8 and native libraries cannot.

    The length is unchanged, so offsets into the result hold for the original.
    """
    return text if text.isascii() else text.encode(errors="replace").decode()


def o200k(text: str) -> int:
    """Count as GPT-4o and later do. Special-token strings are ordinary text."""
    # `truncate` also counts the whole text, without the set-up that `batch_count` pays each call.
    return int(toktok.truncate(well_formed(text), 0, "o200k_base")[1])


def fitting_length(text: str, tokens: int, count: Tokenizer) -> int:
    """The length of a longest prefix of `text` that counts at most `tokens`."""
    low, high = 0, min(len(text), max(tokens, 0) * 16)
    while low < high:
        middle = (low + high + 1) // 2
        if count(text[:middle]) <= tokens:
            low = middle
        else:
            high = middle - 1
    return low
