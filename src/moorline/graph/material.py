"""Where in a document a passage stands."""

from bisect import bisect_right
from collections.abc import Sequence
from types import NoneType
from typing import NamedTuple, TypeVar

from moorline.graph.node import Node

_Item = TypeVar("_Item")


class Place(NamedTuple):
    heading: str = ""
    page: int | None = None


def place_of(node: Node, offset: int) -> Place:
    """Read from the node's `marks`: a sorted list of [offset, heading, page]."""
    marks = node.metadata.get("marks") or ()
    index = bisect_right(marks, offset, key=lambda mark: mark[0])
    return Place(*marks[index - 1][1:]) if index else Place()


def are_marks(value: object) -> bool:
    return isinstance(value, list) and all(
        isinstance(mark, list) and list(map(type, mark)) in ([int, str, int], [int, str, NoneType])
        for mark in value
    )


def outline(node: Node, lines: int) -> list[str]:
    """At most so many headings, evenly spread."""
    headings = list(dict.fromkeys(mark[1] for mark in node.metadata.get("marks") or () if mark[1]))
    return spread(headings, lines)


def spread(items: Sequence[_Item], most: int) -> list[_Item]:
    most = min(most, len(items))
    return [items[number * (len(items) - 1) // max(most - 1, 1)] for number in range(most)]
