"""Where in a text a sensitive value stands."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Kind = Literal["phone", "id", "card", "key"]


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind


def merged(found: Iterable[Span]) -> list[Span]:
    spans: list[Span] = []
    for span in sorted(found, key=lambda span: (span.start, -span.end)):
        if spans and span.start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(spans[-1].end, span.end))
        else:
            spans.append(span)
    return spans
