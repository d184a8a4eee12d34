"""Where in a document a passage stands."""

from bisect import bisect_right
from typing import NamedTuple

from moorline.graph.node import Node


class Place(NamedTuple):
    heading: str = ""
    page: int | None = None


def place_of(node: Node, offset: int) -> Place:
    """Read from the node's `marks`: a sorted list of [offset, heading, page]."""
    marks = node.metadata.get("marks") or ()
    index = bisect_right(marks, offset, key=lambda mark: mark[0])
    return Place(*marks[index - 1][1:]) if index else Place()


def outline(node: Node) -> list[str]:
    return list(dict.fromkeys(mark[1] for mark in node.metadata.get("marks") or () if mark[1]))
