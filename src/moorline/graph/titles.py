"""What to call a conversation that was given no title."""

import re
import textwrap
from collections.abc import Iterable

from moorline.graph.node import Node

_CHARACTERS = 60
_HALF_A_PLACEHOLDER = re.compile(r"\[[a-z:]*$")


def opening_of(nodes: Iterable[Node]) -> str:
    """How the user began."""
    said = (node.content for node in nodes if node.role == "user")
    text = " ".join(next(filter(None, said), "")[: 16 * _CHARACTERS].split())
    first, *rest = textwrap.wrap(text, _CHARACTERS) or [""]
    return f"{_HALF_A_PLACEHOLDER.sub('', first).rstrip()}…" if rest else first
